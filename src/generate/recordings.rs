//! Saves a transcript beside each recording among the documents, unless it has one.

use std::time::Instant;

use anyhow::Result;

use super::Outcome;
use crate::base::RelPath;
use crate::document::NEEDS_TRANSCRIPTION;
use crate::llm::{Client, Model, transcribe};
use crate::ops::ingest::{self, Plan};
use crate::ops::{self, Call, Draft, PathReason};
use crate::snapshot::{Snapshot, Workspace};

pub fn transcribe(
    workspace: &Workspace,
    call: &Call,
    source: Option<&str>,
    model: Model,
    deadline: Option<Instant>,
) -> Result<Outcome> {
    let recordings = workspace.with(call.progress, |snapshot| untranscribed(snapshot, source))?;
    let client = Client::new(model, deadline)?;
    let mut outcome = Outcome::default();
    for recording in recordings {
        match save_transcript(workspace, call, &client, &recording) {
            Ok(changed) => outcome.changed.extend(changed),
            Err(error) => outcome.failed.push(PathReason {
                path: recording.to_string(),
                reason: format!("{error:#}"),
            }),
        }
    }
    Ok(outcome)
}

/// `raw/call.mp3` has its transcript in `raw/call.mp3.vtt`.
fn transcript_path(recording: &RelPath) -> RelPath {
    let name = format!("{}.vtt", recording.name());
    recording.folder().child(&name)
}

fn untranscribed(snapshot: &Snapshot, source: Option<&str>) -> Result<Vec<RelPath>> {
    let scope = ops::scope(snapshot, source)?;
    let project = &snapshot.project;
    let mut recordings = Vec::new();
    for (path, left_out) in &project.left_out {
        if left_out.reason() == NEEDS_TRANSCRIPTION
            && path.is_within(&scope)
            && !project.texts.is_present(&transcript_path(path))
        {
            recordings.push(path.clone());
        }
    }
    Ok(recordings)
}

/// Returns the files that changed.
fn save_transcript(
    workspace: &Workspace,
    call: &Call,
    client: &Client,
    recording: &RelPath,
) -> Result<Vec<RelPath>> {
    let audio = workspace.with(call.progress, |snapshot| snapshot.store.read(recording))?;
    let transcript = transcribe::subtitles(client, recording.name(), audio.unwrap_or_default())?;
    let answer = ingest::apply(workspace, &ingest::Options::default(), call, |snapshot| {
        let mut draft = Draft::new(snapshot, format!("transcribe {recording}"));
        draft.put_file(&transcript_path(recording), transcript.clone().into_bytes())?;
        draft.log("Transcribed", recording, &client.model.name);
        Ok(Plan {
            change: draft.with_upkeep()?.into_change()?,
            ..Plan::default()
        })
    })?;
    Ok(answer.details.changed)
}
