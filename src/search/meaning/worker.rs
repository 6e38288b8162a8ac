//! Embeds the files that lack vectors, on a thread of its own, so that no query has to wait for all of them.

use std::time::{Duration, Instant};

use super::vectors::Vector;
use super::{Embedder, chunks, subjects, version_of};
use crate::base::{Digest, Lines};
use crate::llm::{Failure, embed};
use crate::model::Project;

/// The most that some servers take.
const TEXTS_PER_REQUEST: usize = 32;
const SAVE_INTERVAL: Duration = Duration::from_secs(20);

struct Worker<'a> {
    embedder: &'a Embedder,
    in_use: &'a [Digest],
    texts: Vec<String>,
    /// The files whose last texts are among those.
    files: Vec<(Digest, Vec<(Lines, Digest)>)>,
    saved: Instant,
}

/// `in_use` has the version of each file of the project.
pub fn run(embedder: &Embedder, project: &Project, in_use: &[Digest]) -> Result<(), Failure> {
    let mut worker = Worker {
        embedder,
        in_use,
        texts: Vec::new(),
        files: Vec::new(),
        saved: Instant::now(),
    };
    for subject in subjects(project) {
        let version = version_of(subject);
        if embedder.state().vectors.chunks(version).is_some() {
            continue;
        }
        let Some(chunks) = chunks::of(project, subject) else {
            continue;
        };
        let mut places = Vec::new();
        for chunk in chunks {
            places.push((chunk.lines, Digest::of(&chunk.text)));
            worker.queue(chunk.text)?;
        }
        worker.files.push((version, places));
    }
    worker.flush()
}

impl Worker<'_> {
    fn queue(&mut self, text: String) -> Result<(), Failure> {
        let is_known = self
            .embedder
            .state()
            .vectors
            .get(Digest::of(&text))
            .is_some();
        if !is_known && !self.texts.contains(&text) {
            self.texts.push(text);
        }
        if self.texts.len() < TEXTS_PER_REQUEST {
            return Ok(());
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<(), Failure> {
        let texts = std::mem::take(&mut self.texts);
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        self.embed(&texts)?;
        let mut state = self.embedder.state();
        for (version, places) in self.files.drain(..) {
            state.vectors.add_file(version, places);
        }
        if self.saved.elapsed() > SAVE_INTERVAL {
            state.vectors.save(self.in_use);
            self.saved = Instant::now();
        }
        Ok(())
    }

    /// Texts that are refused together are tried in halves, so that one cannot hold up the others for good.
    fn embed(&self, texts: &[&str]) -> Result<(), Failure> {
        if texts.is_empty() {
            return Ok(());
        }
        let client = &self.embedder.client;
        let vectors: Vec<Vector> = match embed::patiently(client, texts)? {
            Some(vectors) => vectors.iter().map(|it| Vector::new(it)).collect(),
            None if texts.len() == 1 => {
                // The fault is the text's only if the provider still takes others.
                embed::once(client, &["a"], super::QUESTION_TIMEOUT)?;
                vec![Vector::default()]
            }
            None => {
                let (first, second) = texts.split_at(texts.len() / 2);
                return self.embed(first).and_then(|()| self.embed(second));
            }
        };
        let mut state = self.embedder.state();
        for (text, vector) in texts.iter().zip(vectors) {
            state.vectors.add(Digest::of(text), vector);
        }
        Ok(())
    }
}
