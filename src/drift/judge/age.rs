//! How long after a removal a mention is still reported.
//!
//! People mend a line that is false, and leave one that only looks so: of an example, of old output, or of a library
//! that took the thing over. So the older a removal, the more of its mentions are true, and the plainer the case must be.

use jiff::civil::Date;

use super::paths::readings;
use super::proof::{Proof, is_variable_name};
use super::{Judge, Removal};
use crate::base::words;
use crate::drift::mentions::{Kind, Name, is_compound, is_distinctive};
use crate::drift::vocabulary::{self, Key};
use crate::drift::{Cause, Doc, Fate};

/// For this many commits after a removal, tests and branches may not have caught up with it.
const RECENT_COMMITS: usize = 20;

/// How long before the latest commit a removal was, at most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Age {
    Recent,
    Quarter,
    Year,
    Any,
}

/// How sure it is that a mention means the thing that was removed.
#[derive(Clone, Copy)]
enum Case {
    /// Much else has such a name.
    Weak,
    Likely,
    /// It can hardly mean anything else.
    Plain,
}

impl Judge<'_> {
    pub(super) fn is_recent(&self, removal: &Removal) -> bool {
        let length = self.ledger.mainline.len();
        (removal.position).is_none_or(|position| position + RECENT_COMMITS >= length)
    }

    pub(super) fn age(&self, removal: &Removal) -> Age {
        if self.is_recent(removal) {
            return Age::Recent;
        }
        let today = self.today.day.get_or_init(|| {
            let latest = self.change.base?.to_string();
            self.project.history.commit(&latest)?.date.parse().ok()
        });
        let (Some(today), Cause::Commit { date, .. }) = (today, &removal.cause) else {
            return Age::Year;
        };
        let days = |then: Date| (*today - then).get_days();
        match date.parse().map_or(0, days) {
            ..=91 => Age::Quarter,
            92..=365 => Age::Year,
            _ => Age::Any,
        }
    }

    /// Whether `mention`, on `line` of the doc, is still reported so long after the removal.
    pub(super) fn is_young_enough(
        &self,
        doc: Doc,
        mention: &Name,
        line: &str,
        removal: &Removal,
    ) -> bool {
        let age = self.age(removal);
        let is_manual = !doc.is_for_contributors();
        // A manual's readers run its commands in a project of their own.
        let is_readers = mention.is_in_block && mention.text.starts_with("./") && !doc.is_readme();
        if is_manual && (is_readers || removal.went_to_library) && age > Age::Recent {
            return false;
        }
        let limit = |case: Case| match case {
            Case::Weak => Age::Quarter,
            Case::Likely if is_manual => Age::Year,
            Case::Plain if is_manual && self.went_with_module(mention, removal) => Age::Year,
            Case::Likely | Case::Plain => Age::Any,
        };
        let case = self.case(doc, mention, line, removal);
        if age <= limit(case) {
            // That the doc had a name first weakens a case, and no more, since some write the doc before the code.
            let weaker_limit = match case {
                Case::Weak => Age::Recent,
                Case::Likely => limit(Case::Weak),
                Case::Plain => limit(Case::Likely),
            };
            return age <= weaker_limit || !self.is_namesake(doc, mention, removal);
        }
        // That doc and code took up a name at once strengthens a case, but a product's name comes to both so too.
        // So does the variable of an example, which is named after the parameter that it is passed for.
        if mention.is_in_block && mention.kind == Kind::Identifier("".into()) {
            return false;
        }
        let may_be_plain = !removal.is_doubtful && !is_bare_setting(mention);
        let stronger = match case {
            Case::Weak if !mention.is_plain => Case::Likely,
            Case::Likely if !mention.is_plain && may_be_plain => Case::Plain,
            _ => return false,
        };
        age <= limit(stronger) && self.came_with_code(doc, mention)
    }

    fn case(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> Case {
        match &mention.kind {
            Kind::Link | Kind::Address(_) | Kind::Task { .. } => Case::Plain,
            Kind::Path => self.case_of_path(doc, mention, line, removal),
            Kind::Flag => match words::parts(&mention.text.replace('-', "_")).len() {
                ..2 => Case::Weak,
                2 => Case::Likely,
                _ => Case::Plain,
            },
            Kind::Identifier(qualifier) => self.case_of_name(doc, mention, qualifier, removal),
        }
    }

    fn case_of_path(&self, doc: Doc, mention: &Name, line: &str, removal: &Removal) -> Case {
        let path = mention.text.trim_end_matches('/');
        let folder = doc.path().folder();
        let is_beside = doc.is_readme() && !folder.is_root() && removal.source.folder() == folder;
        let is_exact = readings(doc, mention).contains(&removal.source);
        if !is_exact && !path.contains('/') {
            return Case::Weak;
        }
        let is_output = mention.is_in_block && !is_argument(line, path);
        // In prose, `shop/tax.py` still tells a reader where to look once it is `src/shop/tax.py`.
        let is_lost = mention.is_in_block || !self.has_ending(path);
        let is_placed = is_beside || (path.contains('/') && is_lost);
        if is_exact && is_placed && !is_output {
            return Case::Plain;
        }
        Case::Likely
    }

    fn case_of_name(&self, doc: Doc, mention: &Name, qualifier: &str, removal: &Removal) -> Case {
        let name = mention.text.as_str();
        let Some(proof) = removal.proof else {
            return Case::Likely;
        };
        let is_public = matches!(proof, Proof::Export | Proof::Definition);
        if is_public && self.is_imported_from_project(doc, name) == Some(true) {
            return Case::Plain;
        }
        let may_be_inherited = proof != Proof::Export && self.has(Key::word(name));
        // A library may now read `VENDOR_API_KEY` by itself.
        let may_be_passed_on =
            proof == Proof::Variable && removal.fate == Fate::Removed && !self.has_own_prefix(name);
        if !is_compound(name) || may_be_inherited || may_be_passed_on {
            return Case::Weak;
        }
        if is_bare_setting(mention) {
            return Case::Likely;
        }
        let was_offered = is_public || proof == Proof::Member;
        let is_specific = !qualifier.is_empty() || is_distinctive(name);
        let is_code = !mention.is_plain || matches!(removal.fate, Fate::Renamed(_));
        if was_offered && is_specific && is_code {
            return Case::Plain;
        }
        let is_variable = qualifier.is_empty() && name.starts_with(char::is_lowercase);
        let may_be_made_up = mention.is_in_block && (proof.is_minor() || is_variable);
        let is_hidden = proof == Proof::Private && !doc.is_for_contributors();
        if !is_distinctive(name) && (may_be_made_up || is_hidden) {
            return Case::Weak;
        }
        Case::Likely
    }

    /// Whether a variable starts with the name of one of the project's outermost files or folders.
    fn has_own_prefix(&self, variable: &str) -> bool {
        let prefix = vocabulary::words(variable).flat_map(words::parts).next();
        let prefix = prefix.unwrap_or_default().to_lowercase();
        self.files_by_part(&prefix).iter().any(|path| {
            let mut outermost = path.folder_str().split('/').take(2);
            path.folder_str().is_empty() || outermost.any(|part| part == prefix)
        })
    }

    /// A module that goes whole has often become a project of its own. A file that is named after one thing is no module.
    fn went_with_module(&self, mention: &Name, removal: &Removal) -> bool {
        let is_name = matches!(mention.kind, Kind::Identifier(_) | Kind::Flag);
        let after = removal.position.and_then(|at| self.ledger.mainline.get(at));
        let (true, Some(&after), Fate::Removed) = (is_name, after, &removal.fate) else {
            return false;
        };
        // A project of its own would have another name.
        if let Kind::Identifier(qualifier) = &mention.kind
            && let Some((package, _)) = qualifier.split_once('.')
            && self.is_package_name(package)
        {
            return false;
        }
        let mut module = removal.source.clone();
        if module.stem() == mention.text {
            module = module.folder();
        }
        self.caches.past.object_at(after, &module).is_none()
    }
}

/// Programs put the names of settings together, so one such as `SHOP_PORT` may work though no file has it.
fn is_bare_setting(mention: &Name) -> bool {
    mention.kind == Kind::Identifier("".into()) && is_variable_name(&mention.text)
}

/// Whether a line of a block gives `path` to a command. Output has a path first, or within a longer word.
fn is_argument(line: &str, path: &str) -> bool {
    let mut words = line.trim_start_matches([' ', '\t', '$']).split_whitespace();
    let is_program = |word: &str| {
        word.chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    words.next().is_some_and(is_program) && words.any(|word| word.starts_with(path))
}
