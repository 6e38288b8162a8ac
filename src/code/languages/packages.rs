//! The project's own packages and import aliases, as its manifests name them.

use std::sync::Arc;

use serde_json::Value;

use crate::base::RelPath;

#[derive(Default)]
pub struct Packages {
    /// Each with its folder.
    pub crates: Vec<(String, RelPath)>,
    pub npm: Vec<(String, RelPath)>,
    pub go: Vec<(String, RelPath)>,
    pub aliases: Vec<Alias>,
}

/// An entry of `paths` in a `tsconfig.json`.
pub struct Alias {
    pub scope: RelPath,
    pub pattern: String,
    pub base: RelPath,
    pub target: String,
}

impl Packages {
    pub fn reads(path: &RelPath) -> bool {
        matches!(
            path.name(),
            "Cargo.toml" | "package.json" | "go.mod" | "jsconfig.json"
        ) || (path.name().starts_with("tsconfig") && path.extension() == "json")
    }

    pub fn new(manifests: &[(RelPath, Arc<str>)]) -> Self {
        let mut packages = Self::default();
        for (path, text) in manifests {
            packages.add(path, text);
        }
        packages.aliases.sort_by_key(|alias| {
            std::cmp::Reverse((alias.scope.as_str().len(), alias.pattern.len()))
        });
        packages
            .go
            .sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        packages
    }

    fn add(&mut self, path: &RelPath, text: &str) -> Option<()> {
        let folder = path.folder();
        let json = || jsonc_parser::parse_to_serde_value::<Value>(text, &Default::default()).ok();
        match path.name() {
            "Cargo.toml" => {
                let manifest: toml::Table = toml::from_str(text).ok()?;
                let name = ["lib", "package"]
                    .iter()
                    .find_map(|table| manifest.get(*table)?.get("name")?.as_str())?;
                self.crates.push((name.replace('-', "_"), folder));
            }
            "go.mod" => self.go.push((
                text.lines()
                    .find_map(|line| line.strip_prefix("module "))?
                    .trim()
                    .to_owned(),
                folder,
            )),
            "package.json" => self
                .npm
                .push((json()?["name"].as_str()?.to_owned(), folder)),
            _ => {
                let options = &json()?["compilerOptions"];
                let base = folder.join(options["baseUrl"].as_str().unwrap_or("."))?;
                let mut add = |pattern: &str, target: &str| {
                    self.aliases.push(Alias {
                        scope: folder.clone(),
                        pattern: pattern.into(),
                        base: base.clone(),
                        target: target.into(),
                    })
                };
                for (pattern, targets) in options["paths"].as_object().into_iter().flatten() {
                    targets
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter_map(Value::as_str)
                        .for_each(|target| add(pattern, target));
                }
                if options["baseUrl"].is_string() {
                    add("*", "*");
                }
            }
        }
        Some(())
    }
}
