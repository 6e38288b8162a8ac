//! Where code stands: in which definition, under which conditions and decorators, and how visibly.

use std::collections::BTreeMap;
use std::ops::Range;

use super::hints::Wording;
use super::{Collector, FactKind, Keeping, Purpose};
use crate::base::text::{clip, one_line};
use crate::code::{Definition, Directive, Visibility};
use crate::evidence::extract::{Subject, hash, hash_tokens, span_contains};
use crate::evidence::version::FileVersion;
use crate::model::Source;

const MAX_SHOWN_CHARS: usize = 80;
const CONDITIONS: &str = "conditions";

impl FileVersion {
    pub fn directives_over(&self, span: &Range<usize>) -> impl Iterator<Item = &Directive> {
        let directives = self.structure().map_or(&[][..], |it| &it.syntax.directives);
        // A directive holds for a whole declaration, but attributes may stand outside that.
        let last = span.end.saturating_sub(1);
        directives.iter().filter(move |it| it.span.contains(&last))
    }

    /// The decorators, annotations and attributes of a definition.
    pub fn decorators_of(&self, definition: &Definition) -> &[Range<usize>] {
        let all = self.structure().map_or(&[][..], |it| &it.syntax.attributes);
        let first = all.partition_point(|it| it.start < definition.span.start);
        let count = all[first..].partition_point(|it| it.end <= definition.body_start);
        &all[first..first + count]
    }
}

impl<'a> Collector<'_, 'a> {
    /// The definitions that are cited, without their prototypes and the blocks that extend them.
    pub(super) fn cited_definitions(&self) -> Vec<&'a Definition> {
        let (Subject::Symbol(qualified) | Subject::Signature(qualified)) = &self.evidence.subject
        else {
            return Vec::new();
        };
        let mut definitions = self.definitions_where(|it| it.qualified == *qualified);
        if let Some(main) = Definition::main(&definitions) {
            definitions
                .retain(|it| it.kind == main.kind && it.is_declaration == main.is_declaration);
        }
        definitions
    }

    pub(super) fn definitions_where(
        &self,
        matches: impl Fn(&Definition) -> bool,
    ) -> Vec<&'a Definition> {
        let definitions = self.source.outline().map_or(&[][..], |it| &it.definitions);
        definitions.iter().filter(|it| matches(it)).collect()
    }

    /// The code whose surroundings count. A formatter may join a range of lines to what stands before it, so
    /// that is known by its last token.
    fn anchors(&self) -> Vec<Range<usize>> {
        match &self.evidence.subject {
            Subject::Code { span, .. } | Subject::Text { span, .. } => vec![span.clone()],
            Subject::Lines => {
                let span = self.version.span_of_lines(self.evidence.lines);
                let tokens = self.version.structure().map_or(&[][..], |it| &it.tokens);
                let before_end = &tokens[..tokens.partition_point(|it| it.at < span.end)];
                let last = before_end.last().map_or(0, |it| it.at).max(span.start);
                let anchor = last..last + 1;
                vec![anchor]
            }
            _ => self
                .cited_definitions()
                .iter()
                .map(|it| it.span.clone())
                .collect(),
        }
    }

    /// The definitions around the evidence, outermost first.
    pub(super) fn enclosing(&self) -> Vec<&'a Definition> {
        let anchors = self.anchors();
        let is_definition = !self.cited_definitions().is_empty();
        let definitions = self.source.outline().map_or(&[][..], |it| &it.definitions);
        let mut around = BTreeMap::new();
        for anchor in &anchors {
            for index in self.version.definitions_near(anchor) {
                if let Some(outer) = definitions.get(index)
                    && span_contains(&outer.span, anchor)
                    && !(is_definition && outer.span == *anchor)
                {
                    around.insert(index, outer);
                }
            }
        }
        around.into_values().collect()
    }

    /// Those of the definitions around the evidence.
    pub(super) fn outer_decorators(&self) -> Vec<Range<usize>> {
        if self.own.is_empty() {
            return Vec::new();
        }
        let enclosing = self.enclosing().into_iter();
        enclosing
            .flat_map(|outer| self.version.decorators_of(outer).to_vec())
            .collect()
    }

    pub(super) fn read_place(&mut self) {
        match self.evidence.subject {
            Subject::Symbol(_) => {
                self.read_conditions();
                self.read_decorators();
                self.read_modes();
                self.read_visibility();
                self.read_bases();
            }
            Subject::Code { .. } | Subject::Lines => {
                self.read_owner();
                self.read_conditions();
                self.read_decorators();
                self.read_modes();
            }
            // In a component, code is quoted as text.
            Subject::Text { .. } if !self.version.is_all_code() => {
                self.read_owner();
                self.read_conditions();
            }
            Subject::Text { .. } => self.read_owner(),
            Subject::File => self.read_file_directives(),
            Subject::Signature(_) | Subject::Entry | Subject::Other => {}
        }
    }

    fn read_owner(&mut self) {
        let owner = self.enclosing().pop().map(|it| it.qualified.as_str());
        let reason = format!("it now stands in {}", owner.unwrap_or("no definition"));
        self.add_place("owner", owner.as_slice(), reason);
    }

    /// Some are comments, and so no part of the file's tokens.
    fn read_file_directives(&mut self) {
        let version = self.version.clone();
        let directives = version
            .structure()
            .map_or(&[][..], |it| &it.syntax.directives);
        let mut texts: Vec<&str> = directives.iter().map(|it| it.text.as_str()).collect();
        texts.retain(|text| text.starts_with("//"));
        self.add_place(CONDITIONS, &texts, "its directives changed".into());
    }

    fn read_conditions(&mut self) {
        let version = self.version.clone();
        let Some(structure) = version.structure() else {
            return;
        };
        let (mut written, mut plain, mut shown) = (Vec::new(), Vec::new(), Vec::new());
        let mut loose = Vec::new();
        // Older records have only the first line of each directive.
        let (mut older_written, mut older_plain) = (Vec::new(), Vec::new());
        for anchor in self.anchors() {
            for directive in version
                .directives_over(&anchor)
                .filter(|it| !it.is_visibility)
            {
                let squeezed = |text: &str| text.split_whitespace().collect::<String>();
                written.push(squeezed(&directive.whole_text));
                plain.push(squeezed(&directive.whole_text));
                loose.push(squeezed(&directive.whole_text));
                older_written.push(squeezed(&directive.text));
                older_plain.push(squeezed(&directive.text));
                shown.push(directive.whole_text.as_str());
            }
            for part in structure.guards_of(&anchor) {
                let tokens = version.tokens_in(part.clone());
                let as_written = hash_tokens(tokens.iter().copied());
                let as_plain = version.plain_fragment(&tokens);
                older_written.push(as_written.clone());
                older_plain.extend(as_plain.clone());
                loose.push(version.loose_hash(&tokens));
                written.push(as_written);
                plain.extend(as_plain);
                shown.push(version.text.get(part).unwrap_or_default());
            }
        }
        if shown.is_empty() {
            let reason = "it no longer stands under a condition".to_owned();
            return self.add(
                FactKind::Place,
                CONDITIONS,
                Vec::new(),
                Keeping::Spare,
                reason,
            );
        }
        let reason = format!("it now stands under `{}`", shortened(&shown));
        let mut hashes = vec![hash(&written), hash(plain)];
        if loose != written {
            hashes.push(hash(loose));
        }
        self.add(
            FactKind::Place,
            CONDITIONS,
            hashes,
            Keeping::Watched,
            reason.clone(),
        );
        let older = vec![hash(older_written), hash(older_plain)];
        self.add(FactKind::Place, CONDITIONS, older, Keeping::Spare, reason);
    }

    fn read_modes(&mut self) {
        if self.is_first_edition() {
            return;
        }
        let version = self.version.clone();
        let anchors = self.anchors();
        for mode in version.structure().map_or(&[][..], |it| &it.syntax.modes) {
            if anchors.iter().any(|it| mode.span.contains(&it.start)) {
                let keeping = if mode.is_harmless_to_add {
                    Keeping::Kept
                } else {
                    Keeping::Watched
                };
                let reason = format!("it now stands under `{}`", shortened(&[mode.text.as_str()]));
                self.add(
                    FactKind::Place,
                    &mode.text,
                    vec![hash([&mode.text])],
                    keeping,
                    reason,
                );
            }
        }
    }

    fn read_decorators(&mut self) {
        let version = self.version.clone();
        let spans = self.outer_decorators();
        let texts: Vec<&str> = spans
            .iter()
            .filter_map(|span| version.text.get(span.clone()))
            .collect();
        let reason = match texts[..] {
            [] => "it no longer stands under a decorator".to_owned(),
            _ => format!("the decorators around it are now `{}`", shortened(&texts)),
        };
        let hashes: Vec<String> = spans
            .into_iter()
            .map(|span| version.plain_spans([span]))
            .collect();
        self.add_place("decorators", &hashes, reason);
    }

    /// What decides who may use a definition, besides its own modifiers.
    fn read_visibility(&mut self) {
        let mut parts = Vec::new();
        let enclosing = self.enclosing();
        for outer in &enclosing {
            if outer.visibility != Visibility::Public {
                parts.push(format!("{} {}", outer.name(), outer.visibility as u8));
            }
        }
        let cited = self.cited_definitions();
        let mut symbols: Vec<_> = cited.iter().map(|&it| (self.source, it)).collect();
        let prototypes = self.prototypes();
        if !self.is_first_edition() && self.is_hidden_by(&prototypes) {
            parts.push("private by its prototype".to_owned());
        }
        symbols.extend(prototypes);
        for (source, definition) in symbols {
            if let Some(version) = self.context.version(source) {
                let labels = version
                    .directives_over(&definition.span)
                    .filter(|it| it.is_visibility);
                parts.extend(labels.map(|it| it.text.clone()));
            }
        }
        if let (Some(outermost), Some(outline)) =
            (enclosing.first().or(cited.first()), self.source.outline())
        {
            let mut exports = outline.imports.iter().filter(|it| it.is_own_export());
            if exports.any(|it| it.name.as_deref() == Some(outermost.name())) {
                parts.push("exported".to_owned());
            }
        }
        parts.sort();
        parts.dedup();
        self.add_place("visibility", &parts, "its visibility changed".into());
    }

    /// Whether a function that looks public is declared private to its file, there or in that file's own header.
    fn is_hidden_by(&self, prototypes: &[(&Source, &Definition)]) -> bool {
        let cited = self.cited_definitions().pop();
        let looks_public = cited.is_some_and(|it| it.visibility == Visibility::Public);
        looks_public
            && prototypes.iter().any(|(source, it)| {
                it.visibility == Visibility::Private
                    && it.owner().is_empty()
                    && source.path.stem() == self.source.path.stem()
            })
    }

    /// The declarations of the cited function, where those stand apart from its body.
    pub(super) fn prototypes(&self) -> Vec<(&'a Source, &'a Definition)> {
        let has_headers = self.version.language.is_some_and(|it| it.has_headers());
        if !has_headers {
            return Vec::new();
        }
        let Some(cited) = self.cited_definitions().pop() else {
            return Vec::new();
        };
        let mut prototypes = self.namesakes(cited.name());
        prototypes.retain(|(source, it)| {
            it.is_declaration && it.qualified == cited.qualified && source.role == self.source.role
        });
        prototypes
    }

    /// A base may bring behaviour to every method, as a mixin that asks for a login does. Losing one that the
    /// statement speaks of makes that stale.
    fn read_bases(&mut self) {
        let idle = self
            .version
            .language
            .map_or(&[][..], |it| it.evidence_rules().idle_bases);
        for outer in self.enclosing() {
            for base in outer.bases.iter().filter(|it| !idle.contains(&it.as_str())) {
                let is_spoken = match self.purpose {
                    Purpose::Cite(words) => Wording::of(words).speaks_of(base),
                    Purpose::Compare(_) => self.is_recorded(FactKind::Name, base),
                };
                let hashes = vec![hash([base.as_str()])];
                if is_spoken {
                    self.add(
                        FactKind::Name,
                        base,
                        hashes.clone(),
                        Keeping::Kept,
                        String::new(),
                    );
                }
                self.add(FactKind::Base, base, hashes, Keeping::Kept, String::new());
            }
        }
    }
}

/// The end of the pieces, since the innermost says most.
fn shortened(pieces: &[&str]) -> String {
    let mut shown = String::new();
    for piece in pieces.iter().rev() {
        if shown.len() > MAX_SHOWN_CHARS {
            return format!("… {}", shown.trim_end());
        }
        shown = format!("{} {shown}", clip(&one_line(piece), MAX_SHOWN_CHARS));
    }
    shown.trim_end().replace('`', "'")
}
