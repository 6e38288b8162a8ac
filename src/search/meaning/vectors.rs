//! One model's vectors, by the content of their texts.
//!
//! They cost time or money to make, so unlike the rest of the cache they outlast an upgrade. Each save
//! adds a file that is named by its hash, and so processes need no lock.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::{Digest, Lines};

/// Past this many files, they are merged.
const MAX_FILES: usize = 24;
/// A merge keeps what is no longer used, as for another branch, unless that is more than the rest and this.
const MAX_UNUSED: usize = 5_000;

/// A direction, in a byte for each dimension. It is empty for a text that the provider refused.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vector {
    steps: Vec<i8>,
    length: f32,
}

impl Vector {
    pub fn new(numbers: &[f32]) -> Self {
        let largest = numbers
            .iter()
            .fold(f32::MIN_POSITIVE, |max, it| max.max(it.abs()));
        let steps: Vec<i8> = numbers
            .iter()
            .map(|it| (it / largest * 127.0).round() as i8)
            .collect();
        let length = (dot(&steps, &steps) as f32).sqrt();
        Self { steps, length }
    }

    pub fn dimensions(&self) -> usize {
        self.steps.len()
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        let lengths = f64::from(self.length * other.length);
        if lengths == 0.0 {
            return 0.0;
        }
        f64::from(dot(&self.steps, &other.steps)) / lengths
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// For each version of a file whose chunks all have vectors, their lines and the hashes of their texts.
    files: FxHashMap<Digest, Vec<(Lines, Digest)>>,
    vectors: FxHashMap<Digest, Vector>,
}

impl Contents {
    fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
        self.vectors.extend(other.vectors);
    }
}

pub struct Vectors {
    /// With none, they live in memory.
    folder: Option<PathBuf>,
    all: Contents,
    unsaved: Contents,
    /// The files in the folder that `all` holds.
    loaded: FxHashSet<PathBuf>,
}

impl Vectors {
    /// Reads nothing yet.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            all: Contents::default(),
            unsaved: Contents::default(),
            loaded: FxHashSet::default(),
        }
    }

    /// Takes in what any process has saved since. A damaged file is removed.
    pub fn load(&mut self) {
        let entries = self.folder.as_ref().and_then(|it| fs::read_dir(it).ok());
        for entry in entries.into_iter().flatten().flatten() {
            let path = entry.path();
            let is_being_written = entry.file_name().to_string_lossy().starts_with('.');
            if is_being_written || !self.loaded.insert(path.clone()) {
                continue;
            }
            match read(&path) {
                Some(contents) => self.all.extend(contents),
                None => {
                    let _ = fs::remove_file(path);
                }
            }
        }
    }

    pub fn chunks(&self, file: Digest) -> Option<&[(Lines, Digest)]> {
        self.all.files.get(&file).map(Vec::as_slice)
    }

    pub fn get(&self, text: Digest) -> Option<&Vector> {
        self.all.vectors.get(&text)
    }

    pub fn add_file(&mut self, file: Digest, chunks: Vec<(Lines, Digest)>) {
        self.unsaved.files.insert(file, chunks.clone());
        self.all.files.insert(file, chunks);
    }

    pub fn add(&mut self, text: Digest, vector: Vector) {
        self.unsaved.vectors.insert(text, vector.clone());
        self.all.vectors.insert(text, vector);
    }

    /// `in_use` are the versions of files that the project has now.
    pub fn save(&mut self, in_use: &[Digest]) {
        let unsaved = std::mem::take(&mut self.unsaved);
        let Some(folder) = self.folder.clone() else {
            return;
        };
        if unsaved.files.is_empty() && unsaved.vectors.is_empty() {
            return;
        }
        if self.loaded.len() < MAX_FILES {
            return self.loaded.extend(write(&folder, &unsaved));
        }
        if self.all.files.len() > 2 * in_use.len() + MAX_UNUSED {
            self.forget_unused(in_use);
        }
        if let Some(merged) = write(&folder, &self.all) {
            self.loaded.remove(&merged);
            self.remove_files();
            self.loaded.insert(merged);
        }
    }

    /// For when the name has come to mean another model.
    pub fn clear(&mut self) {
        self.remove_files();
        *self = Self::new(self.folder.take());
    }

    fn forget_unused(&mut self, in_use: &[Digest]) {
        let in_use: FxHashSet<&Digest> = in_use.iter().collect();
        self.all.files.retain(|file, _| in_use.contains(file));
        let chunks = self.all.files.values().flatten();
        let texts: FxHashSet<Digest> = chunks.map(|(_, text)| *text).collect();
        self.all.vectors.retain(|text, _| texts.contains(text));
    }

    fn remove_files(&mut self) {
        for path in self.loaded.drain() {
            let _ = fs::remove_file(path);
        }
    }
}

fn read(path: &Path) -> Option<Contents> {
    let bytes = fs::read(path).ok()?;
    if !path.ends_with(Digest::of(&bytes).to_string()) {
        return None;
    }
    postcard::from_bytes(&bytes).ok()
}

fn write(folder: &Path, contents: &Contents) -> Option<PathBuf> {
    let bytes = postcard::to_stdvec(contents).ok()?;
    let path = folder.join(Digest::of(&bytes).to_string());
    fs::create_dir_all(folder).ok()?;
    let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
    file.write_all(&bytes).ok()?;
    file.persist(&path).ok()?;
    Some(path)
}
