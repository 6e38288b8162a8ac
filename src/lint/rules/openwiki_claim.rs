use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::text::clip;
use crate::evidence::{Part, Target};

pub const RULE: Rule = Rule {
    name: "openwiki-claim",
    severity: Severity::Error,
    is_convention: false,
    explanation: "The lines behind a claim that openwiki recorded are no longer in their file.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let (project, folder) = (&wiki.project, wiki.project.layout.wiki.child(".claims"));
    for source in project
        .sources_in(&folder)
        .filter(|it| it.path.extension() == "json")
    {
        let Some(file) = project
            .text(source)
            .and_then(|text| serde_json::from_str::<Value>(&text).ok())
        else {
            continue;
        };
        let page = project.layout.wiki.child(
            &source
                .path
                .below(&folder)
                .unwrap_or_default()
                .replace(".json", ".md"),
        );
        for claim in file["claims"].as_array().into_iter().flatten() {
            if let Some(resource) = claim["evidence"]
                .as_array()
                .into_iter()
                .flatten()
                .find_map(|evidence| changed(wiki, evidence))
            {
                report.on_line(
                    &page,
                    1,
                    format!(
                        "STALE ({resource} changed): \"{}\" Check the page against the code",
                        clip(claim["statement"].as_str().unwrap_or_default(), 80)
                    ),
                );
            }
        }
    }
}

/// The evidence's address, if its bytes stand nowhere in its file any more.
fn changed<'a>(wiki: &Wiki, evidence: &'a Value) -> Option<&'a str> {
    let resource = evidence["resource"].as_str()?.strip_prefix("repo://")?;
    let hash = evidence["version"]
        .as_str()?
        .split_once("sha256:")?
        .1
        .get(..64)?;
    let Target::Source { path, part, .. } = Target::parse(resource).ok()? else {
        return None;
    };
    let Some(text) = wiki.project.text_at(path.as_str()) else {
        return (!wiki.project.texts.is_present(&path)).then_some(resource);
    };
    let is_it = |text: &str| {
        Sha256::digest(text)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
            == hash
    };
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_there = match part {
        Part::Lines(cited) => lines
            .windows(cited.count() as usize)
            .skip(cited.first.saturating_sub(1) as usize)
            .take(1)
            .chain(lines.windows(cited.count() as usize))
            .any(|run| is_it(&run.concat())),
        _ => is_it(&text),
    };
    // Masked text is not the bytes that were hashed.
    (!is_there && !crate::base::secrets::is_masked(&text)).then_some(resource)
}
