use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::quoted;
use crate::analysis::Wiki;
use crate::base::{Lines, RelPath};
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
    address: String,
    path: RelPath,
    lines: Option<Lines>,
    sha256: &'a str,
}

impl<'a> Evidence<'a> {
    fn parse(json: &'a Value) -> Option<Self> {
        let resource = json["resource"].as_str()?.strip_prefix("repo://")?;
        let (_, version) = json["version"].as_str()?.split_once("sha256:")?;
        let (sha256, details) = version.split_once(':').unwrap_or((version, ""));
        let (path, lines) = match resource.split_once('#') {
            Some((path, fragment)) => (path, Some(hashed_lines(fragment, details)?)),
            None => (resource, None),
        };
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self {
            address: decoded(resource),
            path: RelPath::parse(&decoded(path)).ok()?,
            lines,
            sha256,
        })
    }

    /// Whether the hashed text stands nowhere in its file.
    fn has_changed(&self, project: &Project) -> bool {
        let Some(source) = project.source_spelled(&self.path) else {
            return !project.texts.is_present(&self.path)
                && !project.history.is_not_checked_out(&self.path);
        };
        let Some(bytes) = project.texts.bytes(source) else {
            return false;
        };
        // The hash covers line ends, and the claim may come from a clone that has the other kind.
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let unix = text.replace("\r\n", "\n");
        let windows = unix.replace('\n', "\r\n");
        let mut spellings = vec![text, unix, windows];
        spellings.dedup();
        !spellings.iter().any(|text| match self.lines {
            Some(cited) => self.matches_any_lines(text, cited),
            None => self.matches(text),
        })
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

/// The lines of `L3-L5`. When they grow or shrink, openwiki keeps the address, and notes their new
/// number in the version's `details`.
fn hashed_lines(fragment: &str, details: &str) -> Option<Lines> {
    let number = |text: &str| text.strip_prefix('L')?.parse::<u32>().ok();
    let (first, last) = fragment.split_once('-').unwrap_or((fragment, fragment));
    let cited = Lines::new(number(first)?, number(last)?);
    let json = URL_SAFE_NO_PAD.decode(details).unwrap_or_default();
    let details: Value = serde_json::from_slice(&json).unwrap_or_default();
    let count = details["selectedLineCount"].as_u64();
    Some(match count.and_then(|count| u32::try_from(count).ok()) {
        Some(count @ 1..) => Lines::new(cited.first, cited.first.saturating_add(count - 1)),
        _ => cited,
    })
}
