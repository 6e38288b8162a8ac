//! Flags of the command line that are gone.

use super::names::Thing;
use super::{Judge, Removal};
use crate::base::words;
use crate::drift::mentions::{Kind, Name, field_names, is_compound};
use crate::drift::vocabulary::{Key, Standing};
use crate::drift::{Doc, Fate};

/// Parsers and libraries take these without being told.
const COMMON_FLAGS: [&str; 4] = ["color", "help", "no-color", "version"];
/// In the path of a file that declares flags.
const PARSER_WORDS: [&str; 4] = ["args", "cli", "cmd", "flags"];

impl Judge<'_> {
    /// `written` has its dashes.
    pub(super) fn dead_flag(&self, doc: Doc, written: &str) -> Option<Removal> {
        let name = written.trim_start_matches('-');
        let dashes = &written[..written.len() - name.len()];
        let mut removal = match self.declared_flag(name) {
            Some(removal) => removal,
            None if dashes == "--" => self.implied_flag(doc, name)?,
            None => return None,
        };
        if !self.is_recent(&removal) && (self.is_flag_tested(name) || self.is_field_of_parser(name))
        {
            return None;
        }
        // `-name` may also be several short flags, or another program's.
        removal.is_doubtful |= dashes == "-";
        if let Fate::Renamed(new) = &mut removal.fate {
            new.insert_str(0, dashes);
        }
        Some(removal)
    }

    fn declared_flag(&self, name: &str) -> Option<Removal> {
        if !self.was_lost(Key::flag(name)) || self.has_flag(name) {
            return None;
        }
        let removal = self.removal(Thing::Flag, name, |site| {
            Standing::of(site.path) == Standing::Defines
        })?;
        // Many parsers give each flag its negation.
        let negated = name.strip_prefix("no-");
        let is_negation = negated.is_some_and(|name| self.has_flag(name));
        (!is_negation || removal.fate != Fate::Removed).then_some(removal)
    }

    /// Many parsers make `--dry-run` of a field or parameter `dry_run` or `dryRun`, and the flag ends with that.
    fn implied_flag(&self, doc: Doc, name: &str) -> Option<Removal> {
        if !name.contains('-') && !is_compound(name) {
            return None;
        }
        let forms = field_names(name);
        let lost = forms.iter().find(|form| self.was_lost(Key::word(form)))?;
        if self.has_flag(name) || forms.iter().any(|form| self.has(Key::word(form))) {
            return None;
        }
        let mention = Name {
            text: lost.into(),
            kind: Kind::Identifier("".into()),
            is_in_block: false,
            is_plain: false,
        };
        let mut removal = self.dead_identifier(doc, "", &mention)?;
        removal.is_doubtful = true;
        if let Fate::Renamed(new) = &mut removal.fate
            && name.contains('-')
        {
            *new = kebab_case(new);
        }
        Some(removal)
    }

    /// In any of the spellings that parsers take for one flag.
    fn is_flag_tested(&self, name: &str) -> bool {
        let [_, camel_case] = field_names(name);
        let spellings = [
            name.to_owned(),
            format!("no-{name}"),
            camel_case,
            kebab_case(name),
        ];
        spellings.iter().any(|flag| self.is_tested(Key::flag(flag)))
    }

    /// A parser may be made from a table, whose keys are the flags.
    fn is_field_of_parser(&self, name: &str) -> bool {
        let keys = field_names(name).map(|field| Key::word(&field));
        let paths = PARSER_WORDS
            .iter()
            .flat_map(|word| self.files_by_part(word));
        paths
            .filter(|path| Standing::of(path) == Standing::Defines)
            .filter_map(|path| self.project.source(path.as_str()))
            .any(|source| keys.iter().any(|key| self.source_has(source, *key)))
    }

    fn has_flag(&self, name: &str) -> bool {
        COMMON_FLAGS.contains(&name) || self.has(Key::flag(name))
    }
}

fn kebab_case(name: &str) -> String {
    words::parts(name).join("-").to_lowercase()
}
