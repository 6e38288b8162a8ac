//! What is never read, and why.

use super::generated;
use crate::base::RelPath;
use crate::base::secret_names::is_secret_file;
use crate::model::LeftOut;

/// What a package manager fills, often with more files than the project has.
const INSTALLED_FOLDERS: &[&str] = &["node_modules", "bower_components", "site-packages", "Pods"];
/// Version control, wikic's own state, a vault's settings and its bin.
const NEVER_READ_FOLDERS: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".bzr",
    ".sl",
    ".repo",
    ".wikic",
    ".obsidian",
    ".trash",
    ".Trash",
    "__pycache__",
];
/// The caches, state and output of tools. Where nothing ignores them, they would crowd out the project.
const TOOL_FOLDERS: &[&str] = &[
    ".angular",
    ".astro",
    ".build",
    ".bundle",
    ".cache",
    ".dart_tool",
    ".direnv",
    ".docusaurus",
    ".eggs",
    ".expo",
    ".gradle",
    ".history",
    ".hypothesis",
    ".idea",
    ".ipynb_checkpoints",
    ".local",
    ".m2",
    ".mypy_cache",
    ".next",
    ".nox",
    ".npm",
    ".nuxt",
    ".nx",
    ".nyc_output",
    ".output",
    ".parcel-cache",
    ".pixi",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".serverless",
    ".smart-env",
    ".stack-work",
    ".stversions",
    ".svelte-kit",
    ".terraform",
    ".terragrunt-cache",
    ".tox",
    ".turbo",
    ".venv",
    ".vercel",
    ".vite",
    ".vs",
    ".wrangler",
    ".yarn",
    ".zig-cache",
];
const SECRET_FOLDERS: &[&str] = &[
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".gcloud",
    ".kube",
    ".secrets",
    ".secret",
    ".credentials",
    ".keys",
    ".password-store",
    ".envs",
    ".auth",
];
/// Where tools keep tokens, in folders that also hold what is worth reading.
const SECRET_PATHS: &[&str] = &[
    ".docker/config.json",
    ".config/gh/hosts.yml",
    ".config/gcloud",
    ".claude/settings.local.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".vscode/sftp.json",
    ".bundle/config",
    ".m2/settings.xml",
];
const LOCK_FILES: &[&str] = &[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "Package.resolved",
    "packages.lock.json",
];
const BINARY_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "woff", "woff2", "ttf", "otf", "eot", "zip",
    "gz", "tar", "jar", "class", "so", "dll", "exe", "o", "a", "pyc", "mo", "wasm", "mp3", "mp4",
];
const MINIFIED_SUFFIXES: &[&str] = &[".min.js", ".min.css"];
const SOURCE_MAP_SUFFIXES: &[&str] = &[".js.map", ".css.map", ".mjs.map", ".cjs.map", ".ts.map"];
const GENERATED_SUFFIXES: &[&str] = &[
    ".pb.go",
    "_pb2.py",
    ".pb.cc",
    ".pb.h",
    ".Designer.cs",
    ".g.cs",
];

/// Code over this size, whose lines are on average over this length, is taken for minified.
const MINIFIED_BYTES: usize = 5_000;
const MINIFIED_LINE_BYTES: usize = 500;
/// Minified code has a brace, bracket or semicolon at least this often. A long line of data or of names has not.
const BYTES_PER_PUNCTUATION: usize = 60;
/// Over this size, neither generated code nor code with very long lines is worth parsing.
const MAX_BULK_BYTES: usize = 512 << 10;

/// What is left out without a word, even if git tracks it.
pub fn is_passed_over(name: &str, is_folder: bool) -> bool {
    name.starts_with(".wikic-")
        || if is_folder {
            NEVER_READ_FOLDERS.contains(&name)
        } else {
            name == ".git" || name == ".DS_Store"
        }
}

pub fn is_tool_folder(name: &str) -> bool {
    TOOL_FOLDERS.contains(&name)
}

pub fn is_secret_folder(path: &RelPath) -> bool {
    let name = path.name();
    SECRET_FOLDERS
        .iter()
        .any(|secret| secret.eq_ignore_ascii_case(name))
        || name == ".env"
        || has_secret_ending(path)
}

pub fn is_secret_path(path: &RelPath) -> bool {
    is_secret_file(path.name()) || has_secret_ending(path)
}

/// By its own name, or by that of a folder above it.
pub fn may_hold_secrets(file: &RelPath) -> bool {
    is_secret_path(file) || file.ancestors().any(|folder| is_secret_folder(&folder))
}

fn has_secret_ending(path: &RelPath) -> bool {
    SECRET_PATHS
        .iter()
        .any(|ending| path.as_str().ends_with(ending))
}

pub fn is_installed_folder(name: &str) -> bool {
    INSTALLED_FOLDERS.contains(&name)
}

/// Why a source is skipped, as far as its name tells.
pub fn by_name(path: &RelPath) -> Option<LeftOut> {
    let name = path.name();
    let ends_with_any = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let extension = path.extension();
    let is_extension = |known: &&str| known.eq_ignore_ascii_case(extension);
    if extension == "lock" || LOCK_FILES.contains(&name) {
        Some(LeftOut::Bulk("a lock file".into()))
    } else if BINARY_EXTENSIONS.iter().any(is_extension) {
        Some(LeftOut::Skipped("binary".into()))
    } else if ends_with_any(MINIFIED_SUFFIXES) {
        Some(LeftOut::Bulk("minified".into()))
    } else if ends_with_any(SOURCE_MAP_SUFFIXES) {
        Some(LeftOut::Bulk("a source map".into()))
    } else {
        None
    }
}

pub fn is_generated(path: &RelPath, code: &str) -> bool {
    let name = path.name();
    GENERATED_SUFFIXES
        .iter()
        .any(|suffix| name.ends_with(suffix))
        || generated::has_notice(code)
}

/// Why code is skipped, as far as its text tells.
pub fn by_text(code: &str, line_count: usize, is_generated: bool) -> Option<&'static str> {
    let is_large = code.len() > MAX_BULK_BYTES;
    if is_generated && is_large {
        return Some("generated, and over 512 KiB");
    }
    if code.len() <= MINIFIED_BYTES || code.len() / line_count.max(1) <= MINIFIED_LINE_BYTES {
        return None;
    }
    let punctuation = memchr::memchr3_iter(b';', b'{', b'(', code.as_bytes()).count();
    if is_large || punctuation * BYTES_PER_PUNCTUATION > code.len() {
        return Some("minified");
    }
    None
}
