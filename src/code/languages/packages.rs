//! The project's own packages and import aliases, as its manifests name them.

use std::cmp::Reverse;
use std::sync::Arc;

use super::javascript::{self, PathAlias};
use super::{go, rust};
use crate::base::RelPath;

#[derive(Clone, Default)]
pub struct Packages {
    pub crates: Vec<Package>,
    pub npm: Vec<Package>,
    /// Longest name first, so that a nested module wins over the one around it.
    pub go: Vec<Package>,
    /// Most specific first.
    pub aliases: Vec<PathAlias>,
}

#[derive(Clone)]
pub struct Package {
    /// As an import writes it.
    pub name: String,
    pub folder: RelPath,
}

impl Packages {
    /// Whether this is a manifest that `new` reads.
    pub fn reads(path: &RelPath) -> bool {
        let name = path.name();
        matches!(
            name,
            "Cargo.toml" | "package.json" | "go.mod" | "jsconfig.json"
        ) || (name.starts_with("tsconfig") && path.extension() == "json")
    }

    pub fn new(manifests: &[(RelPath, Arc<str>)]) -> Self {
        let mut packages = Self::default();
        for (path, text) in manifests {
            packages.add(path, text);
        }
        packages.go.sort_by_key(|module| Reverse(module.name.len()));
        packages
            .aliases
            .sort_by_key(|alias| Reverse((alias.scope.as_str().len(), alias.pattern.len())));
        packages
    }

    /// A manifest that does not parse adds nothing.
    fn add(&mut self, path: &RelPath, text: &str) {
        let folder = path.folder();
        let (packages, name) = match path.name() {
            "Cargo.toml" => (&mut self.crates, rust::crate_name(text)),
            "go.mod" => (&mut self.go, go::module_name(text)),
            "package.json" => (&mut self.npm, javascript::package_name(text)),
            _ => {
                let aliases = javascript::path_aliases(&folder, text).unwrap_or_default();
                self.aliases.extend(aliases);
                return;
            }
        };
        if let Some(name) = name {
            packages.push(Package { name, folder });
        }
    }
}
