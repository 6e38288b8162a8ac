//! The settings of git's that decide which files it sees, and who its user is.

use std::env;
use std::path::{Path, PathBuf};

use git2::{Config, ConfigLevel};

use super::checkout::Checkout;
use super::stamp::Dependencies;

pub struct GitConfig {
    /// `core.excludesFile`, or its default.
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
    /// The length of an object's id.
    pub hash_bytes: usize,
}

impl GitConfig {
    /// Notes in `dependencies` each file that may hold such a setting.
    pub fn read(checkout: &Checkout, dependencies: &Dependencies) -> Self {
        let files = config_files(checkout);
        files.iter().for_each(|file| dependencies.add(file));
        let config = open(checkout);
        let config = config.as_ref();
        if let Some(config) = config {
            note_includes(config, &files, dependencies);
        }

        let excludes_file = match config.map(|config| config.get_path("core.excludesfile")) {
            Some(Ok(file)) => Some(checkout.working_tree.join(file)),
            _ => user_folder().map(|folder| folder.join("ignore")),
        };
        let format = config.and_then(|config| config.get_string("extensions.objectformat").ok());
        Self {
            excludes_file,
            ignores_case: config
                .is_some_and(|config| config.get_bool("core.ignorecase") == Ok(true)),
            hash_bytes: if format.as_deref() == Some("sha256") {
                32
            } else {
                20
            },
        }
    }
}

/// The name under which git would commit in `root`.
pub fn git_user(root: &Path) -> Option<String> {
    // Tests that run in process must not depend on who runs them.
    if cfg!(test) {
        return None;
    }
    let checkout = Checkout::around(root).unwrap_or_else(|| Checkout::at(root));
    let set = env::var("GIT_AUTHOR_NAME")
        .ok()
        .filter(|name| !name.is_empty());
    set.or_else(|| open(&checkout)?.get_string("user.name").ok())
}

/// Only through a repository does git2 know which conditional includes apply, but it cannot open every one.
fn open(checkout: &Checkout) -> Option<Config> {
    let mut config = match git2::Repository::open(checkout.working_tree) {
        Ok(repository) => repository.config().ok()?,
        Err(_) => {
            let mut config = Config::open_default().or_else(|_| Config::new()).ok()?;
            let own_file = checkout.common_folder().join("config");
            let _ = config.add_file(&own_file, ConfigLevel::Local, true);
            config
        }
    };
    if let Some(file) = path_from_environment("GIT_CONFIG_GLOBAL")
        && file.is_file()
    {
        let _ = config.add_file(&file, ConfigLevel::Global, true);
    }
    Some(config)
}

fn config_files(checkout: &Checkout) -> Vec<PathBuf> {
    let files = [
        Some(checkout.common_folder().join("config")),
        Some(checkout.git_folder.join("config.worktree")),
        path_from_environment("GIT_CONFIG_GLOBAL"),
        dirs::home_dir().map(|home| home.join(".gitconfig")),
        user_folder().map(|folder| folder.join("config")),
    ];
    files.into_iter().flatten().collect()
}

/// git2 does not say which file has an include, so a relative one is noted beside each of `files`.
fn note_includes(config: &Config, files: &[PathBuf], dependencies: &Dependencies) {
    let Ok(entries) = config.entries(Some("^include.*path$")) else {
        return;
    };
    let _ = entries.for_each(|entry| {
        let included = String::from_utf8_lossy(entry.value_bytes());
        match (included.strip_prefix("~/"), dirs::home_dir()) {
            (Some(in_home), Some(home)) => dependencies.add(&home.join(in_home)),
            _ => {
                for folder in files.iter().filter_map(|file| file.parent()) {
                    dependencies.add(&folder.join(Path::new(&*included)));
                }
            }
        }
    });
}

/// `~/.config/git`, on every system.
fn user_folder() -> Option<PathBuf> {
    let config_home = path_from_environment("XDG_CONFIG_HOME")
        .or_else(|| Some(dirs::home_dir()?.join(".config")))?;
    Some(config_home.join("git"))
}

fn path_from_environment(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
