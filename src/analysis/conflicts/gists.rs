//! What each sentence of a page is about, kept for as long as the page stays the same.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Claim, claiming_sentences};
use crate::base::{Digest, lock};
use crate::model::PageFile;
use crate::page::Span;

/// Enough of a sentence to find its like. A [`Claim`] is ten times the size, and is needed for few.
pub struct Gist {
    pub statement: usize,
    /// Within the statement's words.
    pub span: Span,
    /// The hashes of the claim's subject.
    pub subject: Vec<u32>,
    has_value: bool,
    /// See [`Claim::ends`].
    ends: SmallVec<[u32; 4]>,
}

/// The gists of some pages, and how often each hash stands in them.
#[derive(Default)]
pub struct Census {
    /// By the page's digest, with the number of pages that have it.
    pages: FxHashMap<Digest, (Arc<[Gist]>, i32)>,
    terms: FxHashMap<u32, i32>,
    ends: FxHashMap<u32, i32>,
}

impl Census {
    /// `file` is among the pages that were counted.
    pub fn gists(&self, file: &PageFile) -> &[Gist] {
        &self.pages[&file.digest].0
    }

    pub fn sentences_with(&self, term: u32) -> u32 {
        self.terms[&term] as u32
    }

    /// Whether another sentence may differ from this by a value or an insertion. Of most, that is not so.
    pub fn may_have_rival(&self, gist: &Gist) -> bool {
        gist.has_value || gist.ends.iter().any(|end| self.ends[end] > 1)
    }

    fn add(&mut self, gists: &[Gist], times: i32) {
        if times == 0 {
            return;
        }
        for gist in gists {
            add_each(&mut self.terms, &gist.subject, times);
            add_each(&mut self.ends, &gist.ends, times);
        }
    }
}

fn add_each(counts: &mut FxHashMap<u32, i32>, hashes: &[u32], times: i32) {
    for &hash in hashes {
        let count = counts.entry(hash).or_default();
        *count += times;
        if *count == 0 {
            counts.remove(&hash);
        }
    }
}

/// The last census, from which that of any other version of the project starts.
#[derive(Default)]
pub struct Gists(Mutex<Arc<Census>>);

impl Gists {
    pub fn of(&self, pages: &[&PageFile]) -> Arc<Census> {
        let kept = || lock(&self.0);
        let former = Arc::clone(&kept());
        let of_page = |file: &&PageFile| match former.pages.get(&file.digest) {
            Some((gists, _)) => Arc::clone(gists),
            None => read(file),
        };
        let all: Vec<Arc<[Gist]>> = pages.par_iter().map(of_page).collect();
        let mut now: FxHashMap<Digest, (Arc<[Gist]>, i32)> = FxHashMap::default();
        now.reserve(pages.len());
        for (file, gists) in pages.iter().zip(all) {
            now.entry(file.digest).or_insert((gists, 0)).1 += 1;
        }

        let mut census = Census {
            pages: FxHashMap::default(),
            terms: former.terms.clone(),
            ends: former.ends.clone(),
        };
        for (digest, (gists, copies)) in &now {
            let before = former.pages.get(digest).map_or(0, |(_, copies)| *copies);
            census.add(gists, copies - before);
        }
        for (digest, (gists, copies)) in &former.pages {
            if !now.contains_key(digest) {
                census.add(gists, -copies);
            }
        }
        census.pages = now;
        let census = Arc::new(census);
        *kept() = Arc::clone(&census);
        census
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
            has_value: !claim.values().is_empty(),
            ends: claim.ends(),
        }
    };
    claiming_sentences(file).into_iter().map(gist).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::RelPath;

    fn page(text: &str) -> Arc<PageFile> {
        PageFile::unsaved(&RelPath::root().child("a.md"), text.to_owned())
    }

    #[test]
    fn only_a_page_that_changed_is_read_and_counted_again() {
        let (same, old, new) = (page("Otters swim."), page("Owls fly."), page("Owls hunt."));
        let gists = Gists::default();
        let before = gists.of(&[&*same, &*same, &*old]);
        let after = gists.of(&[&*same, &*new, &*new]);
        assert!(std::ptr::eq(before.gists(&same), after.gists(&same)));
        let clean = Gists::default().of(&[&*same, &*new, &*new]);
        assert_eq!((&after.terms, &after.ends), (&clean.terms, &clean.ends));
    }

    #[test]
    fn an_insertion_at_any_place_makes_rivals() {
        let words: Vec<String> = ('a'..='z').map(|it| format!("zeb{it}x")).collect();
        let apart = page("Otters swim slowly down wide rivers toward distant seas.");
        for length in 2..words.len() {
            for place in 1..length {
                for inserted in ["never", "never seldom"] {
                    let (start, end) = (words[..place].join(" "), words[place..length].join(" "));
                    let shorter = page(&format!("{start} {end}."));
                    let longer = page(&format!("{start} {inserted} {end}."));
                    let pages = [&*shorter, &*longer, &*apart];
                    let census = Gists::default().of(&pages);
                    let rivals = pages.map(|it| census.may_have_rival(&census.gists(it)[0]));
                    assert_eq!(rivals, [true, true, false], "{start} | {end}");
                }
            }
        }
    }
}
