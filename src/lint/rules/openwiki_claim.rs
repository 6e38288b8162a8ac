use serde_json::Value;
use sha2::{Digest, Sha256};

use super::quoted;
use crate::analysis::Wiki;
use crate::base::{Lines, RelPath, secrets};
use crate::evidence::{Part, Target};
use crate::lint::{Report, Rule, Severity};
use crate::model::Project;

pub const RULE: Rule = Rule {
    name: "openwiki-claim",
    severity: Severity::Error,
    is_convention: false,
    explanation: "The lines behind a claim that openwiki recorded are no longer in their file.",
    check,
    fix: None,
};

const SHA256_HEX_DIGITS: usize = 64;

/// openwiki keeps the claims of `a/b.md` in `.claims/a/b.json`.
fn check(wiki: &Wiki, report: &mut Report) {
    let project = &wiki.project;
    let folder = project.layout.wiki.child(".claims");
    for source in project.sources_in(&folder) {
        if source.path.extension() == "json"
            && let Some(text) = project.text(source)
            && let Ok(json) = serde_json::from_str::<Value>(&text)
        {
            let name = source.path.below(&folder).unwrap_or_default();
            let page = project.layout.wiki.child(&name.replace(".json", ".md"));
            for claim in items(&json["claims"]) {
                check_claim(project, &page, claim, report);
            }
        }
    }
}

fn check_claim(project: &Project, page: &RelPath, claim: &Value, report: &mut Report) {
    let changed = items(&claim["evidence"])
        .filter_map(Evidence::parse)
        .find(|evidence| evidence.has_changed(project));
    if let Some(evidence) = changed {
        let statement = quoted(claim["statement"].as_str().unwrap_or_default());
        let message = format!(
            "STALE ({} changed): {statement} Check the page against the code",
            evidence.address
        );
        report.on_file(page, &message);
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// A file or some of its lines, with the hash that they had when the claim was made.
struct Evidence<'a> {
    /// As in `src/a.py#L3-L5`.
    address: &'a str,
    path: RelPath,
    part: Part,
    sha256: &'a str,
}

impl<'a> Evidence<'a> {
    fn parse(json: &'a Value) -> Option<Self> {
        let address = json["resource"].as_str()?.strip_prefix("repo://")?;
        let (_, digits) = json["version"].as_str()?.split_once("sha256:")?;
        let Target::Source { path, part, .. } = Target::parse(address).ok()? else {
            return None;
        };
        Some(Self {
            address,
            path,
            part,
            sha256: digits.get(..SHA256_HEX_DIGITS)?,
        })
    }

    /// Whether the hashed bytes stand nowhere in their file.
    fn has_changed(&self, project: &Project) -> bool {
        let Some(text) = project.text_at(self.path.as_str()) else {
            return !project.texts.is_present(&self.path);
        };
        let is_found = match self.part {
            Part::Lines(cited) => self.matches_any_lines(&text, cited),
            _ => self.matches(&text),
        };
        // Masked text is not the bytes that were hashed.
        !is_found && !secrets::is_masked(&text)
    }

    /// Tries the cited lines first, and then every run of as many.
    fn matches_any_lines(&self, text: &str, cited: Lines) -> bool {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let runs = lines.windows(cited.count() as usize);
        let cited_run = runs.clone().nth(cited.first.saturating_sub(1) as usize);
        cited_run
            .into_iter()
            .chain(runs)
            .any(|run| self.matches(&run.concat()))
    }

    fn matches(&self, text: &str) -> bool {
        let digest = Sha256::digest(text);
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        hex == self.sha256
    }
}
