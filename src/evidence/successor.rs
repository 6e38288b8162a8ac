//! What may have taken the place of evidence that is gone.

use super::checker::Look;
use super::extract::Version;
use super::follow::MOST_CANDIDATES;
use super::likeness::{self, most_like};
use super::locate::{locate, spans};
use super::past::Excerpt;
use super::{Part, Record, Target};
use crate::base::text::nearest;
use crate::base::{Lines, RelPath};
use crate::model::{Commit, Source};

/// The definition around some lines, or else their whole file.
fn holder(version: &Version, lines: Lines) -> Part {
    let around = version
        .outline
        .as_ref()
        .and_then(|it| it.enclosing_definition(lines.first));
    around.map_or(Part::Whole, |it| Part::Symbol(it.qualified.to_string()))
}

pub fn unquoted(path: &RelPath, part: Part) -> Target {
    Target::Source {
        path: path.clone(),
        part,
        quote: None,
    }
}

impl Look<'_> {
    fn excerpt(&mut self, target: &Target, lines: Lines) -> Option<Excerpt> {
        let version = self.version(self.project.source(target.path()?.as_str())?)?;
        Some(Excerpt {
            address: target.address(),
            lines,
            text: version.gist(lines),
        })
    }

    /// The very sentence or statement that was quoted, in its file, in one that changed along with it, or in
    /// another of that folder.
    pub fn quote_nearby(
        &mut self,
        path: &RelPath,
        quote: &str,
        record: &Record,
        commits: &[(Commit, usize)],
    ) -> Option<Excerpt> {
        let (project, folder) = (self.project, path.folder());
        let beside = project
            .sources_in(&folder)
            .filter(|it| it.path.folder() == folder && it.path != *path);
        let along = commits
            .iter()
            .flat_map(|(it, _)| &it.paths)
            .filter(|it| it.extension() == path.extension());
        let along = along
            .filter_map(|it| project.source(it.as_str()))
            .take(MOST_CANDIDATES);
        let mut files = project
            .source(path.as_str())
            .into_iter()
            .chain(along)
            .chain(beside.take(MOST_CANDIDATES));
        files.find_map(|source| {
            let version = self.version(source)?;
            let lines = locate(&version, &Part::Whole, Some(quote))
                .into_iter()
                .find(|it| it.hash == record.evidence)?
                .lines;
            self.excerpt(&unquoted(&source.path, holder(&version, lines)), lines)
        })
    }

    /// What may have taken the place of a quote that is gone: in its part, or else in its file.
    pub fn passage_like(
        &mut self,
        path: &RelPath,
        part: &Part,
        clue: &str,
        least: f64,
    ) -> Option<Excerpt> {
        let version = self.version(self.project.source(path.as_str())?)?;
        let within = |part: &Part| most_like(&version, clue, &spans(&version, part), least);
        let lines = version.lines(&within(part).or_else(|| within(&Part::Whole))?);
        self.excerpt(&unquoted(path, holder(&version, lines)), lines)
    }

    /// The same for a definition: among its neighbours, and those of a similar name.
    pub fn definition_like(&mut self, path: &RelPath, symbol: &str, was: &str) -> Option<Excerpt> {
        let (project, resolver) = (self.project, self.project.resolver());
        let names = nearest(symbol.rsplit('.').next()?, resolver.names(), 5);
        let namesakes = names
            .into_iter()
            .flat_map(|name| resolver.named(name))
            .map(|&it| resolver.at(it));
        let own = project
            .source(path.as_str())
            .and_then(Source::outline)
            .into_iter();
        let neighbours = own.flat_map(|it| &it.definitions).map(|it| (path, it));
        let candidates = namesakes
            .take(MOST_CANDIDATES)
            .chain(neighbours.take(MOST_CANDIDATES * 5));
        candidates
            .filter_map(|(path, it)| {
                self.excerpt(
                    &unquoted(path, Part::Symbol(it.qualified.to_string())),
                    it.lines,
                )
            })
            .filter_map(|it| Some((likeness::of_code(was, &it.text)?, it)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, it)| it)
    }
}
