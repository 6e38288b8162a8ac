//! One version of one file: its text, and what is parsed from it on demand.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::facts::Step;
use super::line_range::FileUnits;
use super::normalize::{NormalizedText, Strictness};
use crate::base::text::LineIndex;
use crate::base::{Digest, Lines, RelPath, lock};
use crate::code::{Definition, Language, Outline, Quirk, Structure, Token};
use crate::manifest::keys::{Format, Keys, PlacedEntry};
use crate::model::{Content, Memo, Project, Role, Source};

const MAX_CACHED_VERSIONS: usize = 128;

pub struct FileVersion {
    pub text: Arc<str>,
    pub outline: Option<Arc<Outline>>,
    pub language: Option<Language>,
    pub is_prose: bool,
    line_index: LineIndex,
    structure: OnceLock<Option<Structure>>,
    /// Only for a file of the working tree.
    saved_structure: Option<SavedStructure>,
    exact_text: OnceLock<NormalizedText>,
    loose_text: OnceLock<NormalizedText>,
    pub(super) units: FileUnits,
    /// For each definition, the furthest end of it and of those before it.
    definition_reach: OnceLock<Vec<usize>>,
    /// The indexes of the structure's settings, by each name in their paths.
    pub(super) settings_by_name: OnceLock<FxHashMap<String, Vec<usize>>>,
    format: Option<Format>,
    keys: OnceLock<Result<Keys, String>>,
    pub(super) entries: OnceLock<Vec<PlacedEntry>>,
    /// What the lines of prose or of unparsed settings stand under.
    pub(super) steps: OnceLock<Vec<Step>>,
    /// Its comments and what is struck out, if it is not code.
    pub(super) hidden: OnceLock<Vec<Range<usize>>>,
}

/// Where a file's structure is kept for the next process. Parsing is most of the cost of a check.
struct SavedStructure {
    memo: Arc<dyn Memo>,
    name: String,
    digest: Digest,
}

impl FileVersion {
    fn new(
        path: &RelPath,
        role: Role,
        text: Arc<str>,
        code: Option<(Language, Arc<Outline>)>,
    ) -> Self {
        let (language, outline) = code.unzip();
        let is_prose = matches!(role, Role::Document | Role::Docs)
            || matches!(path.extension(), "md" | "rst" | "txt");
        Self {
            line_index: LineIndex::new(&text),
            text,
            outline,
            language,
            is_prose,
            structure: OnceLock::new(),
            saved_structure: None,
            exact_text: OnceLock::new(),
            loose_text: OnceLock::new(),
            units: FileUnits::default(),
            format: Format::of_extension(path.extension()),
            keys: OnceLock::new(),
            definition_reach: OnceLock::new(),
            settings_by_name: OnceLock::new(),
            entries: OnceLock::new(),
            steps: OnceLock::new(),
            hidden: OnceLock::new(),
        }
    }

    /// The file as it is in the working tree.
    fn current(project: &Project, source: &Source) -> Option<Self> {
        let text = project.text(source)?;
        let code = match &source.content {
            Content::Code(language, outline) => Some((*language, outline.clone())),
            _ => None,
        };
        let mut version = Self::new(&source.path, source.role, text, code);
        version.saved_structure = Some(SavedStructure {
            memo: Arc::clone(&project.memo),
            name: format!("structure-{}", Digest::of(source.path.as_str()).short(16)),
            digest: source.digest,
        });
        Some(version)
    }

    /// The file as it was in `commit`.
    pub fn at_commit(project: &Project, path: &RelPath, commit: &str) -> Option<Self> {
        if is_withheld(project, path) {
            return None;
        }
        let is_document = project.layout.is_document(path);
        let text = project.history.text_at(commit, path, is_document)?;
        if is_document {
            return Some(Self::new(path, Role::Document, text.into(), None));
        }
        let language = Language::of(path, &text);
        let code = language.map(|language| (language, Arc::new(language.outline(&text))));
        let role = Role::of(path, code.is_some());
        Some(Self::new(path, role, text.into(), code))
    }

    /// `None` for a file that is not parsed as code.
    pub fn structure(&self) -> Option<&Structure> {
        self.structure.get_or_init(|| self.load_or_parse()).as_ref()
    }

    fn load_or_parse(&self) -> Option<Structure> {
        let language = self.language?;
        let Some(saved) = &self.saved_structure else {
            return Structure::of(language, &self.text);
        };
        if let Some(structure) = saved.memo.load::<Structure>(&saved.name, saved.digest) {
            return Some(structure);
        }
        let structure = Structure::of(language, &self.text)?;
        saved.memo.save(&saved.name, saved.digest, &structure);
        Some(structure)
    }

    /// The structure, if its tokens stand for all of the file. Those of a component leave out its template.
    pub fn whole_structure(&self) -> Option<&Structure> {
        if !self.is_all_code() {
            return None;
        }
        self.structure()
    }

    /// The entries of a YAML, TOML or JSON file, or why it does not parse. `None` for any other file.
    pub fn keys(&self) -> Option<&Result<Keys, String>> {
        let format = self.format?;
        Some(self.keys.get_or_init(|| Keys::parse(format, &self.text)))
    }

    pub fn is_all_code(&self) -> bool {
        self.language
            .is_some_and(|language| !language.has(Quirk::CitedAsText))
    }

    pub fn normalized(&self, strictness: Strictness) -> &NormalizedText {
        let cell = match strictness {
            Strictness::Exact => &self.exact_text,
            Strictness::Loose => &self.loose_text,
        };
        cell.get_or_init(|| NormalizedText::of(&self.text, strictness))
    }

    pub fn tokens_in(&self, span: Range<usize>) -> Vec<&Token> {
        match self.structure() {
            Some(structure) => structure.within(span).collect(),
            None => Vec::new(),
        }
    }

    /// The spans of its statements, outer ones first.
    pub fn statements(&self) -> &[Range<usize>] {
        self.whole_structure()
            .map_or(&[], |structure| &structure.statements)
    }

    pub fn definitions(&self) -> &[Definition] {
        self.outline
            .as_ref()
            .map_or(&[], |outline| &outline.definitions)
    }

    /// The indexes among which lie all the definitions that hold `span`.
    pub fn definitions_near(&self, span: &Range<usize>) -> Range<usize> {
        let definitions = self.definitions();
        let reach = self.definition_reach.get_or_init(|| {
            let mut furthest = 0;
            let mut reach = Vec::new();
            for definition in definitions {
                furthest = definition.span.end.max(furthest);
                reach.push(furthest);
            }
            reach
        });
        let first = reach.partition_point(|&end| end < span.end);
        let end = definitions.partition_point(|it| it.span.start <= span.end);
        first..end.max(first)
    }

    /// The definitions with exactly this qualified name, such as a function's overloads.
    pub fn definitions_named(&self, qualified: &str) -> Vec<&Definition> {
        self.definitions()
            .iter()
            .filter(|definition| definition.qualified == qualified)
            .collect()
    }

    pub fn defines_type(&self, qualified: &str) -> bool {
        self.definitions()
            .iter()
            .any(|definition| definition.qualified == qualified && definition.kind.is_type())
    }

    pub fn is_constructor_name(&self, name: &str) -> bool {
        self.language
            .is_some_and(|language| language.is_constructor_name(name))
    }

    pub fn lines_of(&self, span: &Range<usize>) -> Lines {
        self.line_index.lines(span)
    }

    pub fn span_of_lines(&self, lines: Lines) -> Range<usize> {
        self.line_index.span(lines, self.text.len())
    }

    /// The span of `slice`, which is borrowed from `self.text`.
    pub fn span_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr() as usize - self.text.as_ptr() as usize;
        start..start + slice.len()
    }

    /// The text on `lines`, with the long comments inside it cut short.
    pub fn abridged_text(&self, lines: Lines) -> String {
        match self.structure() {
            Some(structure) => structure.gist(&self.text, &self.line_index, lines),
            None => lines
                .of(&self.text)
                .map(|(_, line)| format!("{line}\n"))
                .collect(),
        }
    }
}

/// What is ignored or secret today is not served from history either.
fn is_withheld(project: &Project, path: &RelPath) -> bool {
    project.source(path.as_str()).is_none()
        && (project.texts.is_present(path) || path.name().starts_with('.'))
}

/// The versions that were used last, so that a file which many pages cite is parsed once.
#[derive(Default)]
pub struct VersionCache {
    /// The least recently used comes first.
    entries: Mutex<VecDeque<CachedVersion>>,
}

struct CachedVersion {
    path: RelPath,
    digest: Digest,
    /// Filled outside the cache's lock, so that only those who want this version wait for it.
    slot: Slot,
}

type Slot = Arc<Mutex<Option<Arc<FileVersion>>>>;

impl VersionCache {
    pub fn get(&self, project: &Project, source: &Source) -> Option<Arc<FileVersion>> {
        self.get_or_load(&source.path, source.digest, || {
            FileVersion::current(project, source)
        })
    }

    /// `commit` is a whole id, which always means the same.
    pub fn at_commit(
        &self,
        project: &Project,
        path: &RelPath,
        commit: &str,
    ) -> Option<Arc<FileVersion>> {
        if is_withheld(project, path) {
            return None;
        }
        self.get_or_load(path, Digest::of(commit), || {
            FileVersion::at_commit(project, path, commit)
        })
    }

    fn get_or_load(
        &self,
        path: &RelPath,
        digest: Digest,
        load: impl FnOnce() -> Option<FileVersion>,
    ) -> Option<Arc<FileVersion>> {
        let slot = self.slot(path, digest);
        let mut version = lock(&slot);
        // A failure is not kept, since the file or the commit may be there next time.
        if version.is_none() {
            *version = load().map(Arc::new);
        }
        version.clone()
    }

    fn slot(&self, path: &RelPath, digest: Digest) -> Slot {
        let mut entries = lock(&self.entries);
        let index = entries
            .iter()
            .position(|entry| entry.digest == digest && entry.path == *path);
        let entry = match index.and_then(|index| entries.remove(index)) {
            Some(entry) => entry,
            None => CachedVersion {
                path: path.clone(),
                digest,
                slot: Slot::default(),
            },
        };
        let slot = entry.slot.clone();
        entries.push_back(entry);
        if entries.len() > MAX_CACHED_VERSIONS {
            entries.pop_front();
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_leaves_the_cache_unlocked_and_a_failed_one_is_tried_again() {
        let cache = VersionCache::default();
        let mut loads = 0;
        for _ in 0..2 {
            cache.get_or_load(&RelPath::root(), Digest::default(), || {
                assert!(cache.entries.try_lock().is_ok());
                loads += 1;
                None
            });
        }
        assert_eq!(loads, 2);
    }
}
