//! The names of files that hold keys and passwords.

use super::RelPath;

const SECRET_EXTENSIONS: &[&str] = &[
    "env", "pem", "key", "p12", "pfx", "jks", "keystore", "kdbx", "ppk", "tfstate", "tfvars",
];
const SECRET_FILES: &[&str] = &[
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dockercfg",
    ".dev.vars",
];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const SETTINGS_EXTENSIONS: &[&str] = &[
    "",
    "json",
    "yml",
    "yaml",
    "toml",
    "ini",
    "txt",
    "xml",
    "properties",
];
/// A text file with one of these in its name is taken to hold keys.
const SECRET_WORDS: [&str; 9] = [
    "password",
    "passwd",
    "credential",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "recovery-codes",
];

/// Whether a file of this name usually holds credentials.
pub fn is_secret_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    // `secrets.yml` holds secrets, but `secrets.py` is code that handles them.
    let has_secret_stem = matches!(stem, "secrets" | "secret" | "credentials" | ".secrets")
        || stem.starts_with("service-account")
        || stem.starts_with("client_secret");
    name.starts_with(".env")
        || SECRET_EXTENSIONS.contains(&extension)
        || SECRET_FILES.contains(&name.as_str())
        || SSH_KEYS.contains(&stem)
        || (has_secret_stem && SETTINGS_EXTENSIONS.contains(&extension))
}

/// A wider test, for a file that nobody chose by hand: a model named it, or it came within another.
pub fn may_hold_keys(path: &RelPath) -> bool {
    let name = path.name().to_lowercase();
    let is_text = [".txt", ".text", ".csv", ".tsv"]
        .iter()
        .any(|ending| name.ends_with(ending));
    is_secret_file(&name) || (is_text && SECRET_WORDS.iter().any(|word| name.contains(word)))
}
