//! A page's links and citations after a document has got another path.

use super::footnotes::footnote_line;
use super::links::PageMove;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::evidence::{Citation, Record, Target};
use crate::model::PageFile;
use crate::page::{Page, markup};

/// The page's new text. Each citation keeps its record of the evidence, and so its status.
pub fn follow_document(wiki: &Wiki, file: &PageFile, from: &RelPath, to: &RelPath) -> String {
    let document_move = PageMove {
        from,
        to,
        section: None,
    };
    let label = |path: &RelPath| format!(" by [{}](", markup::escape(path.as_str()));
    let relinked = document_move.update_links(wiki, file, &file.path);
    // History names the document that superseded it.
    let page = Page::parse(relinked.replace(&label(from), &label(to)));

    let mut edits = Vec::new();
    for footnote in &page.footnotes {
        let as_saved = Citation::read(&footnote.content);
        let mut citation = as_saved.clone();
        if let Target::Source { path, .. } = &mut citation.target
            && *path == *from
        {
            *path = to.clone();
        }
        let mut statements = file.page.statements.iter().zip(&page.statements);
        let own = statements.find(|(_, new)| new.marks.iter().any(|it| it.label == footnote.label));
        if let (Some(record), Some((old, new))) = (&mut citation.record, own)
            && record.words == Record::hash_words(&old.words)
        {
            record.words = Record::hash_words(&new.words);
        }
        if citation != as_saved {
            let content = match citation.record {
                Some(_) => citation.saved(&file.path),
                None => footnote.content.replace(from.as_str(), to.as_str()),
            };
            edits.push((
                footnote.span.clone(),
                footnote_line(&footnote.label, &content),
            ));
        }
    }
    markup::spliced(&page.text, edits)
}
