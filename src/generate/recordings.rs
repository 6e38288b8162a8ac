//! Gives each recording among the documents a transcript beside it, once.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use crate::base::RelPath;
use crate::document::NEEDS_TRANSCRIPTION;
use crate::llm::{Client, Model, transcribe};
use crate::ops::ingest::{self, Plan};
use crate::ops::{self, Call, Draft, Ingest, PathReason};
use crate::snapshot::Workspace;

/// The files changed, and the recordings that failed.
pub fn transcribe(
    workspace: &Workspace,
    call: &Call,
    source: Option<&str>,
    model: Model,
    deadline: Option<Instant>,
) -> Result<(BTreeSet<RelPath>, Vec<PathReason>)> {
    let transcript = |path: &RelPath| path.folder().child(&format!("{}.vtt", path.name()));
    let waiting: Vec<RelPath> = workspace.with(call.progress, |now| {
        let scope = ops::scope(now, source)?;
        let recordings =
            now.project.left_out.iter().filter(|(path, why)| {
                why.reason() == NEEDS_TRANSCRIPTION && path.is_within(&scope)
            });
        Ok(recordings
            .map(|(path, _)| path.clone())
            .filter(|path| !now.project.texts.is_present(&transcript(path)))
            .collect())
    })?;
    let (client, mut changed, mut failed) =
        (Client::new(model, deadline)?, BTreeSet::new(), Vec::new());
    for path in waiting {
        let saved = workspace
            .with(call.progress, |now| now.store.read(&path))
            .and_then(|bytes| {
                transcribe::subtitles(&client, path.name(), bytes.unwrap_or_default())
            })
            .and_then(|text| {
                ingest::apply(workspace, &Ingest::default(), call, |now| {
                    let mut draft = Draft::new(now, format!("transcribe {path}"));
                    draft.put_file(&transcript(&path), text.clone().into_bytes())?;
                    draft.log("Transcribed", &path, &client.model.name);
                    Ok(Plan {
                        change: draft.into_change()?,
                        ..Plan::default()
                    })
                })
            });
        match saved {
            Ok(answer) => changed.extend(answer.details.changed),
            Err(error) => failed.push(PathReason {
                path: path.to_string(),
                reason: format!("{error:#}"),
            }),
        }
    }
    Ok((changed, failed))
}
