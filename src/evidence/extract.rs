//! Hashes a whole file, a definition or a constant's value.
//!
//! Saved records hold these hashes, so what goes into them must never change.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::locals::{self, LocalConstant};
use super::version::FileVersion;
use crate::base::{Digest, Lines};
use crate::code::{Definition, Kind, Token};

/// What a target names in one version of a file.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub hash: String,
    pub lines: Lines,
    /// The lines that are searched for the constants that it reads.
    pub code_lines: Vec<Lines>,
    pub subject: Subject,
    /// At first the methods of a type; `add_constants` completes the list.
    pub dependencies: Vec<Dependency>,
    /// The tokens of its type hints, which `hash` leaves out.
    pub hints: Vec<String>,
    /// The names that appear in type hints, and nowhere else.
    pub hint_only_names: BTreeSet<SmolStr>,
    /// For a range of lines, how many tokens or words it has.
    pub length: Option<usize>,
    /// For a range of lines, the hashes of the token or word before it, and the one after.
    pub neighbours: Option<[String; 2]>,
}

/// What kind of thing evidence is.
#[derive(Clone, Debug)]
pub enum Subject {
    File,
    /// The definitions with this qualified name.
    Symbol(String),
    /// Their signatures.
    Signature(String),
    /// An entry of a file of settings, by its key.
    Entry,
    Lines,
    /// The statements in `span`, which hold what is `quoted`.
    Code {
        span: Range<usize>,
        quoted: Range<usize>,
    },
    /// The same for sentences, or lines of settings.
    Text {
        span: Range<usize>,
        quoted: Range<usize>,
    },
    /// Its hash says all there is to compare.
    Other,
}

/// A constant that evidence reads, or a method of a cited type. Each is hashed apart from the
/// evidence, so that a check can say which one changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Dependency {
    pub name: String,
    /// A hash of the constant's value, or of the method.
    pub hash: String,
    /// A hash of the same in its plain form.
    pub plain: String,
}

impl Dependency {
    pub fn new(name: &str, hash: String, plain: String) -> Self {
        Self {
            name: name.to_owned(),
            hash,
            plain,
        }
    }
}

impl Evidence {
    pub fn new(hash: String, lines: Lines) -> Self {
        Self {
            hash,
            lines,
            code_lines: Vec::new(),
            subject: Subject::Other,
            dependencies: Vec::new(),
            hints: Vec::new(),
            hint_only_names: BTreeSet::new(),
            length: None,
            neighbours: None,
        }
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies
            .iter()
            .any(|dependency| dependency.name == name)
    }

    /// One hash for the plain form of all its dependencies. `None` if it has none.
    pub fn plain_dependencies(&self) -> Option<String> {
        let plain = self.dependencies.iter().map(|it| &it.plain);
        (!self.dependencies.is_empty()).then(|| Digest::of_parts(plain).short(8))
    }

    pub fn hints_hash(&self) -> String {
        Digest::of_parts(&self.hints).short(6)
    }

    /// The constants that quoted code reads from the function around it.
    pub fn local_constants(&self, version: &FileVersion) -> Vec<LocalConstant> {
        match &self.subject {
            Subject::Code { span, .. } => locals::constants_read_in(version, span),
            _ => Vec::new(),
        }
    }
}

impl FileVersion {
    pub fn file_evidence(&self) -> Evidence {
        let hash = match self.whole_structure() {
            Some(structure) => hash_tokens(&structure.tokens),
            None if self.is_prose => hash(self.text.split_whitespace()),
            None => {
                let lines = self.text.lines().map(str::trim_end);
                hash(lines.filter(|line| !line.is_empty()))
            }
        };
        Evidence {
            subject: Subject::File,
            ..Evidence::new(hash, self.lines_of(&(0..self.text.len())))
        }
    }

    /// The evidence of all the definitions of one name. For a type that is its fields and
    /// signatures, with each method as a dependency.
    pub fn symbol_evidence(&self, qualified: &str) -> Option<Evidence> {
        let definitions = self.definitions_named(qualified);
        let main = Definition::main(&definitions)?;
        let lines = self.lines_with_overloads(main)?;
        if self.structure().is_none() {
            let texts = definitions
                .iter()
                .filter_map(|definition| self.text.get(definition.span.clone()));
            return Some(Evidence::new(hash(texts), lines));
        }

        let methods = self.methods_of(&definitions);
        let mut code_lines = Vec::new();
        if main.kind.holds_members() {
            for member in self.definitions() {
                if member.is_value() && member.owner() == qualified {
                    code_lines.push(member.lines);
                }
            }
        } else {
            code_lines.extend(definitions.iter().map(|definition| definition.lines));
        }

        let tokens = self.tokens_outside_bodies(&definitions, &methods);
        // The hash leaves out the name, so that the definition is recognised after a renaming.
        let anonymous = code_texts(tokens.iter().copied())
            .map(|text| if text == main.name() { "" } else { text });
        Some(Evidence {
            code_lines,
            subject: Subject::Symbol(qualified.to_owned()),
            dependencies: self.method_dependencies(&methods),
            hints: hint_texts(&tokens),
            hint_only_names: hint_only_names(&self.tokens_of(&definitions)),
            ..Evidence::new(hash(anonymous), lines)
        })
    }

    /// Takes all the definitions of one name. A function has no methods.
    fn methods_of(&self, definitions: &[&Definition]) -> Vec<&Definition> {
        let main = Definition::main(definitions);
        let Some(owner) = main.filter(|it| it.kind.holds_members()) else {
            return Vec::new();
        };
        let is_method = |it: &&Definition| {
            it.kind.is_callable()
                && (it.owner() == owner.qualified || is_inside_any(it, definitions))
        };
        self.definitions().iter().filter(is_method).collect()
    }

    /// The lines of `main` and of the overloads next to it, but not of a prototype far above.
    fn lines_with_overloads(&self, main: &Definition) -> Option<Lines> {
        let siblings: Vec<&Definition> = self
            .definitions()
            .iter()
            .filter(|definition| definition.parent == main.parent)
            .collect();
        let is_main =
            |other: &&Definition| other.span == main.span && other.qualified == main.qualified;
        let overloads = siblings
            .chunk_by(|left, right| left.qualified == right.qualified && left.kind == right.kind)
            .find(|overloads| overloads.iter().any(is_main))?;
        let first = overloads.first()?.lines.first;
        let last = overloads.last()?.lines.last;
        Some(Lines::new(first, last))
    }

    /// The tokens of `definitions`, then of the methods that are written apart from them (as in
    /// Go), all without the bodies of `methods`.
    fn tokens_outside_bodies(
        &self,
        definitions: &[&Definition],
        methods: &[&Definition],
    ) -> Vec<&Token> {
        let separate_methods = methods
            .iter()
            .filter(|method| !is_inside_any(method, definitions) && !method.is_dynamic_property);
        let mut in_bodies = FxHashSet::default();
        for method in methods.iter().filter(|it| it.body_start < it.span.end) {
            let tokens = self.tokens_in(method.span.clone()).into_iter();
            let body = tokens.filter(|token| token.at >= method.body_start);
            in_bodies.extend(body.map(std::ptr::from_ref));
        }
        let mut tokens = Vec::new();
        for definition in definitions.iter().chain(separate_methods) {
            tokens.extend(self.tokens_in(self.span_with_context(definition)));
        }
        tokens.retain(|token| !in_bodies.contains(&std::ptr::from_ref(*token)));
        tokens
    }

    /// One for each method. Overloads share a hash, which covers them all.
    fn method_dependencies(&self, methods: &[&Definition]) -> Vec<Dependency> {
        let mut by_name: FxHashMap<&str, Vec<&Definition>> = FxHashMap::default();
        for &method in methods {
            by_name.entry(method.name()).or_default().push(method);
        }
        let mut dependencies = Vec::new();
        for method in methods {
            if let Some(overloads) = by_name.remove(method.name()) {
                let hash = hash_tokens(self.tokens_of(&overloads));
                let plain = self.plain_spans(overloads.iter().map(|it| it.span.clone()));
                dependencies.push(Dependency::new(method.name(), hash, plain));
            }
        }
        // So that the order of the methods does not matter.
        dependencies.sort_by(|left, right| left.name.cmp(&right.name));
        dependencies
    }

    fn tokens_of(&self, definitions: &[&Definition]) -> Vec<&Token> {
        definitions
            .iter()
            .flat_map(|definition| self.tokens_in(definition.span.clone()))
            .collect()
    }

    /// The span of a definition. A constant whose value depends on its position in a group, as with
    /// Go's `iota`, takes in the constants before it.
    pub fn span_with_context(&self, definition: &Definition) -> Range<usize> {
        let context_start = self
            .language
            .and_then(|language| language.context_start(definition, &self.text));
        context_start.unwrap_or(definition.span.start)..definition.span.end
    }

    /// A hash of what a constant is set to: its tokens from the `=` on, or all of a macro's.
    pub fn value_hash(&self, definitions: &[&Definition]) -> String {
        let mut texts = Vec::new();
        for definition in definitions {
            let tokens = self.tokens_in(self.span_with_context(definition));
            let value_start = match tokens.iter().position(|token| token.text == "=") {
                Some(equals_sign) if definition.kind != Kind::Macro => equals_sign,
                _ => 0,
            };
            texts.extend(code_texts(tokens).skip(value_start));
        }
        hash(texts)
    }

    /// The statements by which constructors assign a class attribute. There may be none: adding the
    /// first is a change too.
    pub fn overrides_of(&self, attribute: &Definition) -> Dependency {
        let statements = locals::constructor_overrides(self, attribute);
        let tokens = statements
            .iter()
            .flat_map(|span| self.tokens_in(span.clone()));
        let hash = hash_tokens(tokens);
        Dependency::new(attribute.name(), hash, self.plain_spans(statements))
    }

    /// The evidence of the statements in `span`, which hold what is `quoted`.
    pub fn code_evidence(&self, span: Range<usize>, quoted: Range<usize>) -> Evidence {
        let lines = self.lines_of(&span);
        let tokens = self.tokens_in(span.clone());
        Evidence {
            code_lines: vec![lines],
            subject: Subject::Code { span, quoted },
            hints: hint_texts(&tokens),
            hint_only_names: hint_only_names(&tokens),
            ..Evidence::new(hash_tokens(tokens), lines)
        }
    }
}

pub fn hash<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    Digest::of_parts(parts).short(12)
}

/// Leaves out type hints.
pub fn hash_tokens<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    hash(code_texts(tokens))
}

/// The texts of the tokens that are not part of a type hint.
fn code_texts<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> impl Iterator<Item = &'a str> {
    tokens
        .into_iter()
        .filter(|token| !token.is_hint)
        .map(|token| token.text.as_str())
}

fn hint_texts(tokens: &[&Token]) -> Vec<String> {
    tokens
        .iter()
        .filter(|token| token.is_hint)
        .map(|token| token.text.to_string())
        .collect()
}

pub fn hint_only_names(tokens: &[&Token]) -> BTreeSet<SmolStr> {
    let mut names: BTreeSet<SmolStr> = tokens
        .iter()
        .filter(|token| token.is_hint)
        .map(|token| token.text.clone())
        .collect();
    for token in tokens {
        if !token.is_hint {
            names.remove(&token.text);
        }
    }
    names
}

fn is_inside_any(inner: &Definition, outers: &[&Definition]) -> bool {
    outers
        .iter()
        .any(|outer| span_contains(&outer.span, &inner.span))
}

pub fn span_contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
