//! The values that code takes from files that are no code: `import limits from "./limits.json"`.

use std::ops::Range;

use super::{Collector, FactKind, Keeping};
use crate::code::{Definition, Token, is_loading_word};
use crate::evidence::extract::hash;
use crate::model::Source;

/// From the word that embeds a file to its path, with brackets and a folder between.
const MAX_TOKENS_TO_PATH: usize = 5;

impl<'a> Collector<'_, 'a> {
    /// The entries of imported files of data that the code in `spans` reads, and the files that it embeds.
    pub(super) fn read_data_files(
        &mut self,
        source: &'a Source,
        spans: &[Range<usize>],
    ) -> Option<()> {
        let version = self.context.version(source)?;
        let rules = version.language?.evidence_rules();
        let mut imports: Vec<_> = source.outline()?.imports.iter().collect();
        imports.retain(|it| {
            it.module.starts_with('.') && self.data_file(source, &it.module).is_some()
        });
        for span in spans {
            let tokens = version.acting_tokens(span);
            // A function that opens a file is seldom described by what that holds, but a constant is.
            if version
                .definition_at(span.start)
                .is_some_and(Definition::is_value)
            {
                self.read_loaded_settings(source, &tokens);
            }
            for (index, token) in tokens.iter().enumerate() {
                let after = &tokens[index + 1..];
                if let Some(import) = imports.iter().find(|it| it.local_name() == token.text) {
                    let key = if import.is_default() {
                        None
                    } else {
                        import.name.as_deref()
                    };
                    self.read_entry(source, &import.module, key, after);
                } else if rules.embedding_words.contains(&token.text.as_str())
                    && let Some(at) = after
                        .iter()
                        .take(MAX_TOKENS_TO_PATH)
                        .position(|it| it.string().is_some())
                {
                    // A path that starts with `/` follows the file's own folder: `__DIR__ . '/a.json'`.
                    let relative = after[at].string()?.trim_start_matches('/');
                    self.read_entry(
                        source,
                        relative,
                        None,
                        after.get(at + 2..).unwrap_or_default(),
                    );
                }
            }
        }
        Some(())
    }

    /// The files of settings that a value is made of: `LIMITS = json.load(open("limits.json"))`.
    fn read_loaded_settings(&mut self, source: &Source, tokens: &[&Token]) {
        let from_call = tokens.iter().skip_while(|it| !is_loading_word(&it.text));
        for path in from_call.filter_map(|it| it.string()) {
            let relative = path.trim_start_matches('/');
            let version = self
                .data_file(source, relative)
                .and_then(|file| self.context.version(file));
            if version.is_some_and(|it| it.keys().is_some()) {
                self.read_entry(source, relative, None, &[]);
            }
        }
    }

    fn data_file(&self, source: &Source, relative: &str) -> Option<&'a Source> {
        let path = source.path.folder().join(relative)?;
        let project = self.context.project;
        let file = project
            .source(path.as_str())
            .or_else(|| project.source(&format!("{path}.json")))?;
        let is_data = match (file.language(), file.outline()) {
            (Some(language), Some(outline)) => {
                language.evidence_rules().has_data_scripts && outline.definitions.is_empty()
            }
            _ => true,
        };
        is_data.then_some(file)
    }

    /// The entry that `after` picks from a file, as `.limits["n"]` does; or else all of the file.
    pub(super) fn read_entry(
        &mut self,
        source: &Source,
        relative: &str,
        key: Option<&str>,
        after: &[&Token],
    ) -> Option<()> {
        let file = self.data_file(source, relative)?;
        let version = self.context.version(file)?;
        let mut evidence = version.file_evidence();
        let mut name = file.path.name().to_owned();
        let mut dotted = String::new();
        for key in key.into_iter().chain(keys_in(after)) {
            dotted = format!("{dotted}.{key}");
            let Some(entry) = version.key_evidence(&dotted[1..]) else {
                break;
            };
            evidence = entry;
            name = format!("{}#{}", file.path.name(), &dotted[1..]);
        }
        // A style sheet or a picture is imported to be shown, not read.
        if version.keys().is_none()
            && file.outline().is_none()
            && source
                .outline()?
                .imports
                .iter()
                .any(|it| it.module == relative)
        {
            return None;
        }
        let plain = version.plain_hash(&evidence).unwrap_or(evidence.hash);
        self.add(
            FactKind::Value,
            &name,
            vec![hash([plain])],
            Keeping::Kept,
            format!("{name} changed"),
        );
        Some(())
    }
}

/// `a` and `b`, if the tokens start with `.a["b"]`.
fn keys_in<'t>(mut tokens: &[&'t Token]) -> Vec<&'t str> {
    let mut keys = Vec::new();
    while let [sign, key, rest @ ..] = tokens {
        match (sign.text.as_str(), key.string()) {
            ("." | "?.", _) => {
                keys.push(key.text.as_str());
                tokens = rest;
            }
            ("[", Some(key)) => {
                keys.push(key);
                tokens = rest.get(1..).unwrap_or_default();
            }
            _ => break,
        }
    }
    keys
}
