//! The task to redraw a diagram that names what is gone.

use super::brief::push_tree;
use super::bundle::Bundle;
use super::flow::Flow;
use super::request;
use super::subject::Starts;
use crate::analysis::Wiki;
use crate::authoring::apart::Statements;
use crate::authoring::diagrams;
use crate::base::text::fenced;
use crate::graph::Flows;
use crate::tasks::{Brief, Task};

const MATERIAL_TOKENS: usize = 3_000;

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let project = &wiki.project;
    let target = task.target(wiki);
    let mut bundle = Bundle::new(wiki, MATERIAL_TOKENS);
    let mut reason = "it was mended meanwhile, so finish this".to_owned();
    if let Some(file) = project.pages.get(&task.page)
        && let Some(diagram) = diagrams::stale(project, &file.page).first()
    {
        let page = &file.page;
        reason = diagram.reason();
        bundle.push(fenced("", &page.text[diagram.span.clone()]));
        let mut starts = Starts::default();
        for name in &diagram.present {
            starts.add(wiki, name);
        }
        let paths = wiki.paths();
        push_tree(
            &Flow::of(&mut Flows::new(&paths), &starts.symbols),
            &mut bundle,
        );
        let section = page.section_at(diagram.span.start);
        let span = section.map_or(page.body(), |section| section.span.clone());
        let statements = Statements::of(wiki, file);
        for (index, _) in page.statements_in(span) {
            bundle.push(format!("- {}", statements.line(index)));
        }
    }
    Brief {
        request: request::for_diagram(&target, &reason),
        calls: format!(
            "ingest(action=\"edit\", page=\"{target}\", task=\"{{id}}\", old=\"the diagram's \
             wrong lines\", content=\"the right ones\")"
        ),
        material: bundle.pieces,
    }
}
