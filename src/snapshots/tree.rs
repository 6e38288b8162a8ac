//! A temporary project whose files and commits have the same dates on every run.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use git2::{IndexAddOption, Repository, Signature, Time};
use tempfile::TempDir;

/// 2024-03-01 at noon UTC, in seconds.
const START: u64 = 1_709_294_400;
const DAY: u64 = 24 * 3600;

pub struct Tree {
    pub root: PathBuf,
    /// Advances by a second with each write, and by a day with each commit.
    clock: u64,
    _folder: TempDir,
}

impl Tree {
    pub fn new() -> Result<Self> {
        let folder = TempDir::new()?;
        let root = dunce::canonicalize(folder.path())?.join("project");
        fs::create_dir(&root)?;
        Ok(Self {
            root,
            clock: START,
            _folder: folder,
        })
    }

    pub fn unpack(&mut self, fixture: &str) -> Result<()> {
        let archive = fs::read_to_string(format!("{}/fixtures/{fixture}.txt", super::FOLDER))?;
        let mut files: Vec<(&str, String)> = Vec::new();
        for line in archive.split_inclusive('\n') {
            let header = line
                .strip_prefix("-- ")
                .and_then(|rest| rest.strip_suffix(" --\n"));
            match header {
                Some(path) => files.push((path, String::new())),
                None => {
                    let (_, text) = files.last_mut().context("a fixture starts with a path")?;
                    text.push_str(line);
                }
            }
        }
        for (path, text) in files {
            self.write(path, &text)?;
        }
        Ok(())
    }

    pub fn read(&self, path: &str) -> Result<String> {
        Ok(fs::read_to_string(self.root.join(path))?)
    }

    pub fn write(&mut self, path: &str, text: &str) -> Result<()> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        let mut file = File::create(path)?;
        file.write_all(text.as_bytes())?;
        self.clock += 1;
        Ok(file.set_modified(UNIX_EPOCH + Duration::from_secs(self.clock))?)
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = self.read(path)?;
        ensure!(text.contains(old), "{path} does not contain `{old}`");
        self.write(path, &text.replace(old, new))
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let text = self.read(from)?;
        self.write(to, &text)?;
        self.remove(from)
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        Ok(fs::remove_file(self.root.join(path))?)
    }

    pub fn commit(&mut self, message: &str) -> Result<()> {
        let repository = Repository::init(&self.root)?;
        let mut index = repository.index()?;
        index.clear()?;
        index.add_all(["*"], IndexAddOption::DEFAULT, None)?;
        index.write()?;
        let tree = repository.find_tree(index.write_tree()?)?;

        self.clock = (self.clock / DAY + 1) * DAY + START % DAY;
        let time = Time::new(self.clock.try_into()?, 0);
        let author = Signature::new("Ana Lee", "ana@example.com", &time)?;
        let parent = repository.head().and_then(|head| head.peel_to_commit());
        let parents: Vec<_> = parent.iter().collect();
        let message = message.replace("\\n", "\n");
        repository.commit(Some("HEAD"), &author, &author, &message, &tree, &parents)?;
        Ok(())
    }
}
