//! The tokens of one project: a folder outside its tree, with a file for each, named by the token's hash.
//!
//! Each request reads its token's file, so a removal holds at once.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::Digest;
use crate::base::text::list;
use crate::compile::authors;
use crate::ops::today;
use crate::page::markup;

/// By which secret scanners, and wikic's own masks, know one.
const PREFIX: &str = "wikic_";
const EXTENSION: &str = "json";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    pub name: String,
    pub role: Role,
    /// For their commits.
    pub email: Option<String>,
    /// The day on which the token was made.
    pub added: String,
}

/// It names a token, and cannot be used as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TokenHash(blake3::Hash);

pub struct Tokens {
    pub folder: PathBuf,
}

impl TokenHash {
    /// A token is 256 random bits, so a fast hash is as safe as a slow one.
    pub fn of(token: &str) -> Self {
        Self(blake3::hash(token.trim().as_bytes()))
    }
}

/// 256 bits from the system, in hexadecimal.
pub fn random_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .ok()
        .context("the system gives no random numbers")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Tokens {
    /// In `named`, or else in a folder for this root among the user's data.
    pub fn of(root: &Path, named: Option<&Path>) -> Result<Self> {
        let folder = match named {
            Some(named) => std::path::absolute(named)?,
            None => {
                let data = dirs::data_local_dir()
                    .context("there is no home folder: name a folder with --tokens DIR")?;
                let project = Digest::of(root.to_string_lossy().as_bytes()).short(16);
                data.join("wikic").join("tokens").join(project)
            }
        };
        let mut ancestors = folder.ancestors();
        let existing = ancestors.find_map(|it| dunce::canonicalize(it).ok());
        ensure!(
            !existing.is_some_and(|existing| existing.starts_with(root)),
            "{} is inside the project, where whoever can change a file could add a token: name a folder outside it with --tokens DIR",
            folder.display()
        );
        Ok(Self { folder })
    }

    pub fn find(&self, hash: TokenHash) -> Option<Member> {
        read(&self.file(hash))
    }

    /// By name.
    pub fn members(&self) -> Result<Vec<Member>> {
        let mut members = Vec::from_iter(self.files()?.into_iter().map(|(_, member)| member));
        members.sort_by_key(|member| markup::folded(&member.name));
        Ok(members)
    }

    /// Returns the token, which is kept nowhere.
    pub fn add(&self, name: &str, role: Role, email: Option<&str>) -> Result<String> {
        let name = name.trim();
        ensure!(
            name.contains(char::is_alphanumeric) && authors::plain_name(name) == name,
            "that name cannot sign a change: use up to 60 letters, digits, spaces, `.`, `-`, `_` and `@`"
        );
        let is_unfit = |c: char| c.is_whitespace() || c.is_control() || "<>".contains(c);
        ensure!(
            email.is_none_or(|email| email.contains('@') && !email.contains(is_unfit)),
            "--email is no address: write it as name@example.com"
        );
        ensure!(
            self.files_of(name)?.is_empty(),
            "{name} has a token already: to replace it or change its role, first run `wikic token remove`"
        );
        let member = Member {
            name: name.to_owned(),
            role,
            email: email.map(str::to_owned),
            added: today(),
        };
        let token = format!("{PREFIX}{}", random_secret()?);
        let save = || -> Result<()> {
            fs::create_dir_all(&self.folder)?;
            // Only its owner can read a temporary file.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(&member)?)?;
            file.as_file().sync_all()?;
            file.persist(self.file(TokenHash::of(&token)))?;
            Ok(())
        };
        save().with_context(|| self.unusable())?;
        Ok(token)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let files = self.files_of(name.trim())?;
        if files.is_empty() {
            let names = list(self.members()?.into_iter().map(|member| member.name), 20);
            anyhow::bail!("`{name}` has no token here. Those who have: {names}");
        }
        let mut files = files.iter();
        files
            .try_for_each(fs::remove_file)
            .with_context(|| self.unusable())
    }

    fn file(&self, hash: TokenHash) -> PathBuf {
        self.folder.join(format!("{}.{EXTENSION}", hash.0.to_hex()))
    }

    fn files(&self) -> Result<Vec<(PathBuf, Member)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| self.unusable())?,
        };
        let mut files = Vec::new();
        for path in entries.flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|it| it == EXTENSION) {
                // One that this user cannot read might still let someone in, and must not go unlisted.
                let member = read(&path).with_context(|| {
                    format!("{} cannot be read: mend or delete it", path.display())
                })?;
                files.push((path, member));
            }
        }
        Ok(files)
    }

    fn files_of(&self, name: &str) -> Result<Vec<PathBuf>> {
        let mut files = self.files()?;
        files.retain(|(_, member)| markup::folded(&member.name) == markup::folded(name));
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    fn unusable(&self) -> String {
        format!(
            "the tokens' folder {} cannot be used: name another with --tokens DIR",
            self.folder.display()
        )
    }
}

fn read(file: &Path) -> Option<Member> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
