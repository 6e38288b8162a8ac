//! Mermaid as SVG, and LaTeX as MathML. What cannot be drawn is shown as it was written, with the reason.

use std::sync::Mutex;

use anyhow::{Result, anyhow, ensure};
use math_core::{LatexToMathML, MathDisplay};
use mermaid_rs_renderer::{RenderOptions, compute_layout, parse_mermaid, render_svg};

use super::context::View;
use super::html::escape;
use super::{listing, media};
use crate::base::text::{clip, one_line};
use crate::base::{Digest, lock};

const MAX_DIAGRAM_BYTES: usize = 16 << 10;
/// Nodes and arrows together. The time of a layout grows much faster than their number.
const MAX_DIAGRAM_PARTS: usize = 160;
/// A diagram of no more lines than this is laid out in a few milliseconds.
const FEW_DIAGRAM_LINES: usize = 8;
const MAX_MATH_BYTES: usize = 4 << 10;
/// Only what is used of it takes memory. An unoptimised build needs over 16 KiB for each level of nesting.
const STACK_BYTES: usize = 256 << 20;
/// No machine has this font. The layout then estimates widths: it is the same everywhere, and copies no font to disk.
const NO_FONT: &str = "wikic-unmeasured";

/// A layout is most of the time that a page takes, and an open page is drawn again after every edit.
static DRAWN: Mutex<Vec<(Digest, String)>> = Mutex::new(Vec::new());
const MAX_KEPT_DIAGRAMS: usize = 64;

pub fn diagram(view: &View, source: &str) -> String {
    let digest = Digest::of(source);
    let drawn = || lock(&DRAWN);
    if let Some((_, html)) = drawn().iter().find(|(known, _)| *known == digest) {
        return html.clone();
    }
    if source.lines().count() > FEW_DIAGRAM_LINES && view.defer() {
        return format!(
            "<figure class=\"diagram pending\">Drawing the diagram…<noscript>{}</noscript></figure>",
            listing::block("", source)
        );
    }
    let html = figure(source);
    let mut drawn = drawn();
    drawn.truncate(MAX_KEPT_DIAGRAMS - 1);
    drawn.insert(0, (digest, html.clone()));
    html
}

fn figure(source: &str) -> String {
    match guarded(|| svg(source)) {
        Ok(svg) => format!(
            "<figure class=\"diagram\" tabindex=\"0\"><img src=\"{}\" alt=\"Diagram: {}\"></figure>",
            media::data_address(&svg),
            escape(&clip(&one_line(source), 200))
        ),
        Err(error) => format!(
            "{}<p class=\"why\">This diagram is not drawn: {}</p>",
            listing::block("", source),
            escape(&error.to_string())
        ),
    }
}

fn svg(source: &str) -> Result<String> {
    ensure!(
        source.len() <= MAX_DIAGRAM_BYTES,
        "it is over the limit of 16 KiB"
    );
    let graph = parse_mermaid(source)?.graph;
    ensure!(
        graph.nodes.len() + graph.edges.len() <= MAX_DIAGRAM_PARTS,
        "it is over the limit of {MAX_DIAGRAM_PARTS} nodes and arrows"
    );
    let RenderOptions {
        mut theme,
        mut layout,
    } = RenderOptions::default();
    theme.font_family = NO_FONT.to_owned();
    layout.fast_text_metrics = true;
    let svg = render_svg(&compute_layout(&graph, &theme, &layout), &theme, &layout);
    Ok(svg.replace(NO_FONT, "Helvetica,Arial,sans-serif"))
}

pub fn math(latex: &str, is_block: bool) -> String {
    match guarded(|| mathml(latex, is_block)) {
        // The policy allows no `style` attribute, so the script applies these.
        Ok(mathml) => mathml.replace(" style=\"", " data-style=\""),
        Err(error) => format!(
            "<code class=\"broken\" title=\"This is not drawn: {}\">{}</code>",
            escape(&error.to_string()),
            escape(latex)
        ),
    }
}

fn mathml(latex: &str, is_block: bool) -> Result<String> {
    ensure!(
        latex.len() <= MAX_MATH_BYTES,
        "it is over the limit of 4 KiB"
    );
    let display = if is_block {
        MathDisplay::Block
    } else {
        MathDisplay::Inline
    };
    let converted = LatexToMathML::default().convert_with_local_state(latex, display);
    Ok(converted.map_err(|error| anyhow!("{error}"))?.mathml)
}

/// Both libraries recurse as deep as their input nests. They get a stack on which the longest input fits, and a
/// panic of theirs spoils only the one drawing.
fn guarded(draw: impl FnOnce() -> Result<String> + Send) -> Result<String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let outcome = thread.spawn_scoped(scope, draw)?.join();
        outcome.unwrap_or_else(|_| Err(anyhow!("its layout failed")))
    })
}
