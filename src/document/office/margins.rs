//! What a reader sees beside the body, and the converter leaves out: comments, headers and footers,
//! charts' titles, the words in drawn pictures, and a sheet's text boxes. Each is a line of a list, and is said once.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::Labelled;
use super::metafile;
use super::package::Package;
use super::xml::{self, Element};
use crate::base::text::{clip, has_words, one_line, pattern};
use crate::page::markup;

const MAX_ANCHOR_CHARS: usize = 80;

/// In a sheet's header: `&C` centres, `&P` is the page, `&"Arial,Bold"` and `&12` set the font.
static HEADER_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"&(?:"[^"]*"|K[0-9A-F+-]{6}|[0-9]+|[A-Z])"#));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern("<[^>]*>"));

#[derive(Default)]
pub struct Margins {
    lines: Vec<String>,
    /// Those of them that `add` made, which it does not repeat.
    known: FxHashSet<String>,
    /// How many lines were taken.
    taken: usize,
    /// The layouts, masters and pictures that were read. Many slides may share one.
    parts_read: FxHashSet<String>,
}

impl Margins {
    /// The lines that were added since the last call, to follow some markdown.
    pub fn take(&mut self) -> String {
        let new = &self.lines[self.taken..];
        self.taken = self.lines.len();
        if new.is_empty() {
            return String::new();
        }
        format!("\n\n- {}\n", new.join("\n- "))
    }

    pub fn add(&mut self, label: &str, text: &str) {
        let line = format!("{label}: {}", one_line(text));
        if has_words(text) && self.known.insert(line.clone()) {
            self.lines.push(line);
        }
    }

    pub fn add_all(&mut self, texts: &[Labelled]) {
        for (label, text) in texts {
            self.add(label, text);
        }
    }

    fn add_comment(&mut self, author: Option<&String>, place: Option<String>, text: &str) {
        let author = author.filter(|name| !name.is_empty());
        let by = author.map(|name| format!(" by {name}")).unwrap_or_default();
        let on = place
            .map(|place| format!(" on {place}"))
            .unwrap_or_default();
        if has_words(text) {
            self.lines
                .push(one_line(&format!("Comment{by}{on}: {text}")));
        }
    }

    pub fn add_picture(&mut self, bytes: &[u8]) {
        self.add("Picture", &metafile::text(bytes));
    }

    /// The pictures that the part at `path` shows. Older programs put them in a drawing of their own.
    fn add_pictures(&mut self, package: &mut Package, path: &str) {
        let mut links = package.links(path);
        if let Some(drawing) = links.iter().find(|link| link.kind == "vmlDrawing") {
            let drawn = package.links(&drawing.path);
            links.extend(drawn);
        }
        for link in links {
            let name = link.path.to_ascii_lowercase();
            let is_drawn = name.ends_with(".emf") || name.ends_with(".wmf");
            if is_drawn && self.parts_read.insert(link.path.clone()) {
                self.add_picture(&package.bytes(&link.path));
            }
        }
    }

    pub fn add_of_docx(&mut self, package: &mut Package) {
        const BODY: &str = "word/document.xml";
        self.add_pictures(package, BODY);
        for (kind, label) in [("header", "Header"), ("footer", "Footer")] {
            for part in package.linked(BODY, kind) {
                // A text box is there twice: once more for older programs.
                let spare = xml::elements(&part, "Fallback").map(|it| (it.span, String::new()));
                let part = markup::spliced(&part, spare.collect());
                for paragraph in xml::paragraphs(&part.replace("<w:tab/>", "<w:t> </w:t>")) {
                    if paragraph.contains(char::is_alphabetic) {
                        self.add(label, &paragraph);
                    }
                }
            }
        }
        let comments = package.read("word/comments.xml");
        if comments.is_empty() {
            return;
        }
        let anchors = commented_words(&package.read(BODY));
        for comment in xml::elements(&comments, "comment") {
            let anchor = comment.attribute("id").and_then(|id| anchors.get(&id));
            let text = xml::paragraphs(comment.content).join(" ");
            self.add_comment(comment.attribute("author").as_ref(), anchor.cloned(), &text);
        }
    }

    /// The headers, footers and charts of an OpenDocument text or presentation.
    pub fn add_of_open_document(&mut self, package: &mut Package) {
        let styles = package.read("styles.xml");
        let content = package.read("content.xml");
        let mut margins = Vec::new();
        margins.extend(xml::elements(&styles, "header").map(|it| ("Header", it)));
        margins.extend(xml::elements(&styles, "footer").map(|it| ("Footer", it)));
        margins.extend(xml::elements(&content, "footer-decl").map(|it| ("Footer", it)));
        let is_footer = |frame: &Element| frame.attribute("class").as_deref() == Some("footer");
        margins.extend(
            xml::elements(&styles, "frame")
                .filter(is_footer)
                .map(|it| ("Footer", it)),
        );
        for (label, element) in margins {
            let text = without_markup(element.content);
            if text.contains(char::is_alphabetic) {
                self.add(label, &text);
            }
        }

        for path in package.paths() {
            if !path.ends_with("/content.xml") {
                continue;
            }
            let object = package.read(&path);
            let Some(chart) = xml::first(&object, "chart") else {
                continue;
            };
            let titles = xml::elements(chart.content, "title");
            let mut lines: Vec<String> = titles.map(|it| without_markup(it.content)).collect();
            for row in xml::elements(chart.content, "table-row") {
                let cells = xml::elements(row.content, "p").map(|it| without_markup(it.content));
                lines.push(cells.collect::<Vec<_>>().join(", "));
            }
            self.add("Chart", &lines.join("; "));
        }
    }

    /// What a slide's layout and its master put on it, besides the places for its own text.
    fn add_of_template(&mut self, package: &mut Package, path: &str) {
        let mut path = path.to_owned();
        for kind in ["slideLayout", "slideMaster"] {
            let mut links = package.links(&path).into_iter();
            let Some(link) = links.find(|link| link.kind == kind) else {
                return;
            };
            path = link.path;
            if !self.parts_read.insert(path.clone()) {
                return;
            }
            for shape in xml::elements(&package.read(&path), "sp") {
                let text = xml::paragraphs(shape.content).join(" ");
                if xml::first(shape.content, "ph").is_none() && text.contains(char::is_alphabetic) {
                    self.add("Template", &text);
                }
            }
        }
    }

    /// `shown` is the markdown that the slide has already.
    pub fn add_of_slide(&mut self, package: &mut Package, path: &str, shown: &str) {
        let slide = package.read(path);
        for shape in xml::elements(&slide, "sp") {
            let kind = xml::first(shape.content, "ph").and_then(|it| it.attribute("type"));
            if kind.as_deref() == Some("ftr") {
                self.add_unless_shown("Footer", &xml::runs(shape.content), shown);
            }
        }
        self.add_chart_titles(package, path, shown);
        self.add_pictures(package, path);
        self.add_of_template(package, path);
        for part in package.linked(path, "comments") {
            let mut authors = names(&package.read("ppt/commentAuthors.xml"), "cmAuthor", "name");
            authors.extend(names(&package.read("ppt/authors.xml"), "author", "name"));
            let author = |of: &Element| authors.get(&of.attribute("authorId")?);
            for comment in xml::elements(&part, "cm") {
                // Its replies stand before its own text.
                let own = xml::elements(comment.content, "txBody").last();
                let text = match own {
                    Some(body) => xml::paragraphs(body.content).join(" "),
                    None => xml::first(comment.content, "text")
                        .map(|it| it.text())
                        .unwrap_or_default(),
                };
                self.add_comment(author(&comment), None, &text);
                for reply in xml::elements(comment.content, "reply") {
                    let text = xml::paragraphs(reply.content).join(" ");
                    self.add_comment(author(&reply), None, &text);
                }
            }
        }
    }

    pub fn add_of_sheet(&mut self, package: &mut Package, path: &str) {
        let sheet = package.read(path);
        // Headers stand after the cells, which may be many.
        let tail = sheet.rsplit("sheetData>").next().unwrap_or_default();
        for (name, label) in [("oddHeader", "Header"), ("oddFooter", "Footer")] {
            if let Some(element) = xml::first(tail, name) {
                let coded = element.text();
                let pieces = coded.split("&&").map(|it| HEADER_CODE.replace_all(it, " "));
                self.add(label, &pieces.collect::<Vec<_>>().join("&"));
            }
        }
        for link in package.links(path) {
            if link.kind == "drawing" {
                self.add_chart_titles(package, &link.path, "");
                self.add_pictures(package, &link.path);
                for shape in xml::elements(&package.read(&link.path), "txBody") {
                    self.add("Text box", &xml::paragraphs(shape.content).join(" "));
                }
            }
        }
        self.add_pictures(package, path);
        self.add_comments_on_cells(package, path);
    }

    fn add_comments_on_cells(&mut self, package: &mut Package, path: &str) {
        let mut threads = FxHashSet::default();
        for part in package.linked(path, "threadedComment") {
            let people = names(
                &package.read("xl/persons/person.xml"),
                "person",
                "displayName",
            );
            for comment in xml::elements(&part, "threadedComment") {
                let author = comment.attribute("personId").and_then(|id| people.get(&id));
                let text = xml::first(comment.content, "text").map(|it| it.text());
                self.add_comment(author, comment.attribute("ref"), &text.unwrap_or_default());
                threads.insert(comment.attribute("ref"));
            }
        }
        for part in package.linked(path, "comments") {
            let authors: Vec<String> = xml::elements(&part, "author").map(|it| it.text()).collect();
            for comment in xml::elements(&part, "comment") {
                let cell = comment.attribute("ref");
                let index = comment
                    .attribute("authorId")
                    .and_then(|id| id.parse::<usize>().ok());
                // A thread has a copy here, for older programs.
                if !threads.contains(&cell) {
                    let author = index.and_then(|index| authors.get(index));
                    self.add_comment(author, cell, &xml::runs(comment.content));
                }
            }
        }
    }

    /// The titles of the charts that the part at `path` shows, and of their axes.
    fn add_chart_titles(&mut self, package: &mut Package, path: &str, shown: &str) {
        for chart in package.linked(path, "chart") {
            let title = |title: Element| match xml::first(title.content, "v") {
                Some(cell) => cell.text(),
                None => xml::paragraphs(title.content).join(" "),
            };
            let mut titles: Vec<String> = xml::elements(&chart, "title").map(title).collect();
            titles.retain(|title| !shown.contains(title.as_str()));
            self.add("Chart", &titles.join("; "));
        }
    }

    fn add_unless_shown(&mut self, label: &str, text: &str, shown: &str) {
        if !shown.contains(text) {
            self.add(label, text);
        }
    }
}

fn without_markup(xml: &str) -> String {
    let text = MARKUP.replace_all(xml, " ");
    one_line(&quick_xml::escape::unescape(&text).unwrap_or_default())
}

/// The people whom a part lists, by their ids.
fn names(part: &str, element: &str, attribute: &str) -> FxHashMap<String, String> {
    xml::elements(part, element)
        .filter_map(|person| Some((person.attribute("id")?, person.attribute(attribute)?)))
        .collect()
}

/// The words that each comment is about, in quotes, by its id.
fn commented_words(body: &str) -> FxHashMap<String, String> {
    const MAX_SEARCHED_BYTES: usize = 20_000;
    let ends: FxHashMap<Option<String>, usize> = xml::elements(body, "commentRangeEnd")
        .map(|end| (end.attribute("id"), end.span.start))
        .collect();
    let anchor = |start: Element| {
        let id = start.attribute("id");
        let range = body.get(start.span.end..*ends.get(&id)?)?;
        let words = xml::runs(&range[..range.floor_char_boundary(MAX_SEARCHED_BYTES)]);
        has_words(&words).then_some((id?, format!("\"{}\"", clip(&words, MAX_ANCHOR_CHARS))))
    };
    xml::elements(body, "commentRangeStart")
        .filter_map(anchor)
        .collect()
}
