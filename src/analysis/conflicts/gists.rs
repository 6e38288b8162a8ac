//! What each sentence of a page is about, kept for as long as the page stays the same.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Claim, claiming_sentences};
use crate::base::Digest;
use crate::model::PageFile;
use crate::page::Span;

/// Enough of a sentence to find its like. A [`Claim`] is ten times the size, and is needed for few.
pub struct Gist {
    pub statement: usize,
    /// Within the statement's words.
    pub span: Span,
    /// The hashes of the claim's subject.
    pub subject: Vec<u32>,
}

/// By the page's digest, so that every version of the project can use the same.
#[derive(Default)]
pub struct Gists(Mutex<Arc<FxHashMap<Digest, Arc<[Gist]>>>>);

impl Gists {
    /// Those of each page. The gists of any other page are forgotten.
    pub fn of(&self, pages: &[&PageFile]) -> Vec<Arc<[Gist]>> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = Arc::clone(&kept());
        let of_page = |file: &&PageFile| match known.get(&file.digest) {
            Some(gists) => Arc::clone(gists),
            None => read(file),
        };
        let all: Vec<Arc<[Gist]>> = pages.par_iter().map(of_page).collect();
        let digests = pages.iter().map(|file| file.digest);
        *kept() = Arc::new(digests.zip(all.iter().cloned()).collect());
        all
    }
}

fn read(file: &PageFile) -> Arc<[Gist]> {
    let gist = |(statement, span): (usize, Span)| {
        let claim = Claim::parse(&file.page.statements[statement].words[span.clone()]);
        let terms = claim.subject().into_iter();
        Gist {
            statement,
            span,
            subject: terms
                .map(|term| FxBuildHasher.hash_one(term) as u32)
                .collect(),
        }
    };
    claiming_sentences(file).into_iter().map(gist).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::RelPath;

    #[test]
    fn only_a_page_that_changed_is_read_again() {
        let page = |text: &str| PageFile::unsaved(&RelPath::root().child("a.md"), text.to_owned());
        let (same, old, new) = (page("Otters swim."), page("Owls fly."), page("Owls hunt."));
        let gists = Gists::default();
        let before = gists.of(&[&*same, &*old]);
        let after = gists.of(&[&*same, &*new]);
        assert!(Arc::ptr_eq(&before[0], &after[0]));
        assert_ne!(before[1][0].subject, after[1][0].subject);
    }
}
