//! How near each page and document is to a question in meaning, by the embedding model that the user names.
//! Without one, nothing here runs.

mod chunks;
mod vectors;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::passages::Subject;
use crate::base::{Digest, Lines, Progress, RelPath, lock, secrets};
use crate::llm::{Client, Failure, Model, embed};
use crate::model::{Project, Role};
use vectors::{Vector, Vectors};

/// Enough for a local model to load.
const QUESTION_TIMEOUT: Duration = Duration::from_secs(10);
/// A provider that let a question time out is left alone for this long.
const PAUSE_AFTER_TIMEOUT: Duration = Duration::from_secs(60);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
const MAX_KEPT_QUESTIONS: usize = 200;
/// Changes when chunks are cut, or vectors saved, in another way.
const FORMAT: &str = "1";

/// One model puts unrelated texts at a cosine of 0, and another at 0.7. These show where its zero is.
const UNRELATED: [&str; 6] = [
    "The soup needs another pinch of salt.",
    "A heron stood still in the shallow water.",
    "She scored twice in the second half.",
    "The sonata ends in a minor key.",
    "Grandfather kept his pipe in a drawer.",
    "Snow closed the mountain pass on Tuesday.",
];

/// Shared by all versions of a project. It does nothing until it is asked.
pub struct Meaning {
    cache_folder: Option<PathBuf>,
    embedder: Mutex<Option<Arc<Embedder>>>,
}

/// For each file that has vectors, how close each of its chunks is to the question: 0 for an
/// unrelated text, and 1 for the same.
pub struct Nearness {
    pub files: FxHashMap<RelPath, Vec<(Lines, f64)>>,
    /// How many files have none yet.
    pub waiting: usize,
    /// Why they are not being made.
    pub failure: Option<String>,
}

struct Embedder {
    client: Client,
    state: Mutex<State>,
}

struct State {
    vectors: Vectors,
    /// They are not worth saving, but one call may ask the same several times.
    questions: FxHashMap<String, Vector>,
    is_working: bool,
    /// What ended the last worker.
    failure: Option<String>,
    timed_out: Option<Instant>,
}

impl Meaning {
    pub fn new(cache_folder: Option<PathBuf>) -> Self {
        Self {
            cache_folder,
            embedder: Mutex::default(),
        }
    }

    /// `None` if no model is named, or there is nothing to compare. It waits at most `patience` for
    /// new files to be embedded, which then goes on in the background.
    pub fn nearness(
        &self,
        project: &Project,
        wordings: &[&str],
        patience: Duration,
        progress: &dyn Progress,
    ) -> Result<Option<Nearness>> {
        let Some(model) = Model::embedder()? else {
            return Ok(None);
        };
        let files: Vec<(&RelPath, Digest)> = subjects(project)
            .into_iter()
            .map(|subject| (subject.path(), version_of(subject)))
            .collect();
        if files.is_empty() {
            return Ok(None);
        }
        let embedder = self.embedder(model)?;
        let questions = embedder.embed_questions(wordings)?;
        let versions: Vec<Digest> = files.iter().map(|(_, version)| *version).collect();
        embedder.catch_up(project, &versions, patience, progress);
        let mut state = embedder.state();
        // A command's process ends with its answer, and takes the worker with it.
        state.vectors.save(&versions);
        Ok(Some(state.compare(&files, &questions)))
    }

    fn embedder(&self, model: Model) -> Result<Arc<Embedder>> {
        let mut known = lock(&self.embedder);
        if let Some(embedder) = &*known {
            return Ok(Arc::clone(embedder));
        }
        let folder = self.cache_folder.as_deref();
        let state = State {
            vectors: Vectors::new(folder.map(|cache| folder_of(cache, &model))),
            questions: FxHashMap::default(),
            is_working: false,
            failure: None,
            timed_out: None,
        };
        let embedder = Arc::new(Embedder {
            client: Client::new(model, None)?,
            state: Mutex::new(state),
        });
        *known = Some(Arc::clone(&embedder));
        Ok(embedder)
    }
}

impl Embedder {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Also makes sure of the vectors of [`UNRELATED`].
    fn embed_questions(&self, wordings: &[&str]) -> Result<Vec<Vector>> {
        let masked = wordings.iter().map(|wording| {
            let text = secrets::mask(wording);
            text[..text.floor_char_boundary(chunks::MAX_BYTES)]
                .trim()
                .to_owned()
        });
        let wordings: Vec<String> = masked.filter(|text| !text.is_empty()).collect();
        let known: Option<Vec<Vector>> = {
            let state = self.state();
            wordings
                .iter()
                .map(|it| state.questions.get(it).cloned())
                .collect()
        };
        let questions = match known {
            Some(known) => known,
            None => self.embed_now(&wordings.iter().map(String::as_str).collect::<Vec<_>>())?,
        };

        let mut state = self.state();
        if state.questions.len() > MAX_KEPT_QUESTIONS {
            state.questions.clear();
        }
        state
            .questions
            .extend(wordings.into_iter().zip(questions.iter().cloned()));
        state.vectors.load();
        let saved_dimensions = state
            .vectors
            .get(Digest::of(UNRELATED[0]))
            .map(Vector::dimensions);
        if saved_dimensions == questions.first().map(Vector::dimensions) {
            return Ok(questions);
        }
        if saved_dimensions.is_some() {
            state.vectors.clear();
        }
        drop(state);
        let unrelated = self.embed_now(&UNRELATED)?;
        let mut state = self.state();
        for (text, vector) in UNRELATED.iter().zip(unrelated) {
            state.vectors.add(Digest::of(text), vector);
        }
        Ok(questions)
    }

    fn embed_now(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        let timed_out = self.state().timed_out;
        if timed_out.is_none_or(|when| when.elapsed() > PAUSE_AFTER_TIMEOUT) {
            match embed::once(&self.client, texts, QUESTION_TIMEOUT) {
                Ok(vectors) => return Ok(vectors.iter().map(|it| Vector::new(it)).collect()),
                Err(Failure::OutOfTime) => self.state().timed_out = Some(Instant::now()),
                Err(failure) => return Err(failure.into()),
            }
        }
        bail!(
            "{} did not answer within {} s",
            self.client.model,
            QUESTION_TIMEOUT.as_secs()
        )
    }

    /// Starts a worker if files lack vectors. Only the call that starts it waits for it.
    fn catch_up(
        self: &Arc<Self>,
        project: &Project,
        versions: &[Digest],
        patience: Duration,
        progress: &dyn Progress,
    ) {
        let mut state = self.state();
        if state.is_working || state.count_done(versions) == versions.len() {
            return;
        }
        (state.is_working, state.failure) = (true, None);
        drop(state);

        let (report_end, ended) = mpsc::channel();
        let (embedder, project, in_use) = (Arc::clone(self), project.clone(), versions.to_vec());
        std::thread::spawn(move || {
            let result = worker::run(&embedder, &project, &in_use);
            let mut state = embedder.state();
            state.vectors.save(&in_use);
            state.is_working = false;
            state.failure = result.err().map(|failure| failure.to_string());
            let _ = report_end.send(());
        });
        let started = Instant::now();
        while started.elapsed() < patience && !progress.is_cancelled() {
            if ended.recv_timeout(PROGRESS_INTERVAL) != Err(mpsc::RecvTimeoutError::Timeout) {
                return;
            }
            let done = self.state().count_done(versions);
            progress.report("embedding", done, versions.len());
        }
    }
}

impl State {
    fn count_done(&self, versions: &[Digest]) -> usize {
        let done = versions.iter().filter_map(|it| self.vectors.chunks(*it));
        done.count()
    }

    fn compare(&self, files: &[(&RelPath, Digest)], questions: &[Vector]) -> Nearness {
        let cosine = |question: &Vector, text: Digest| {
            let vector = self.vectors.get(text);
            vector.map_or(0.0, |vector| vector.cosine(question))
        };
        let zero_of = |question: &Vector| {
            let cosines = UNRELATED.iter().map(|it| cosine(question, Digest::of(it)));
            cosines.sum::<f64>() / UNRELATED.len() as f64
        };
        let zeros: Vec<f64> = questions.iter().map(zero_of).collect();
        let closeness = |text: Digest| {
            let each = questions.iter().zip(&zeros);
            each.map(|(question, zero)| (cosine(question, text) - zero) / (1.0 - zero).max(0.05))
                .fold(0.0, f64::max)
        };

        let mut near = FxHashMap::default();
        for &(path, version) in files {
            if let Some(chunks) = self.vectors.chunks(version) {
                let scored = chunks.iter().map(|&(lines, text)| (lines, closeness(text)));
                near.insert(path.clone(), scored.collect::<Vec<_>>());
            }
        }
        Nearness {
            waiting: files.len() - near.len(),
            files: near,
            failure: self.failure.clone(),
        }
    }
}

/// The pages and documents. Code is never embedded.
fn subjects(project: &Project) -> Vec<Subject<'_>> {
    let mut subjects = Subject::all(project);
    subjects.retain(|subject| subject.role() == Role::Document);
    subjects
}

/// All that a file's chunks depend on. Its name may be its title, and a converter may improve.
fn version_of(subject: Subject) -> Digest {
    let (digest, name) = (subject.digest(), subject.path().name());
    let size = subject.lines().to_le_bytes();
    Digest::of_parts([digest.as_ref(), name.as_bytes(), &size[..]])
}

fn folder_of(cache: &Path, model: &Model) -> PathBuf {
    let key = Digest::of_parts([FORMAT, model.identity().as_str()]);
    cache.join(format!("vectors-{}", key.short(12)))
}
