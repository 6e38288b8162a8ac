//! Follows a name in a route's declaration across files, to a router, a string or a definition.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::facts_of;
use crate::base::words::bare_name;
use crate::base::{Lines, RelPath};
use crate::code::routes::{Binding, Bound, MODULE_VALUE, Name, Node, Origin, Piece, Target, Text};
use crate::code::{Named, Reference, Session, Usage, common_prefix_len};
use crate::graph::symbol_of;
use crate::model::{Project, Role, Source, Symbol};

/// Bounds the steps for one name, since bindings can form a cycle.
const MAX_STEPS: u32 = 60;
const MAX_TEXT_DEPTH: u8 = 4;
const MAX_TEXT_BYTES: usize = 1_000;
/// A longer file is not parsed again for one constant.
const MAX_LINES_PARSED: u32 = 3_000;

/// The project's own code, or its tests and examples. These see that code, which does not see them.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Files {
    Own,
    Others,
}

impl Files {
    pub fn of(source: &Source) -> Self {
        match source.role {
            Role::Code | Role::Generated => Self::Own,
            _ => Self::Others,
        }
    }
}

/// A file's bindings by the last part of their names, in the order of the text.
type Bindings = FxHashMap<SmolStr, Vec<Binding>>;

pub struct Names<'a> {
    pub project: &'a Project,
    /// The files that say something about HTTP.
    pub sources: Vec<&'a Source>,
    /// As far as they were needed.
    bindings: RefCell<FxHashMap<&'a RelPath, Rc<Bindings>>>,
    /// The bindings that [`Origin::Project`] can mean, by the names that it uses for them.
    shared: FxHashMap<&'a str, Vec<(&'a Source, &'a Binding)>>,
    steps_left: Cell<u32>,
    /// One for all names, since a test's requests are mostly made on the same client.
    session: RefCell<Session<'a>>,
}

#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    pub source: &'a Source,
    index: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Want {
    Node,
    Text,
    Definition,
}

enum Meaning<'a> {
    Node(NodeRef<'a>),
    Text(&'a Source, Text),
    Definition(Symbol<'a>),
}

impl<'a> NodeRef<'a> {
    pub fn id(self) -> (&'a RelPath, u32) {
        (&self.source.path, self.index)
    }

    pub fn node(self) -> Option<&'a Node> {
        facts_of(self.source)?.nodes.get(self.index as usize)
    }
}

impl<'a> Names<'a> {
    pub fn new(project: &'a Project, files: Files) -> Self {
        let mut sources = Vec::new();
        let mut shared: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let all = project.sources.values();
        for source in all.filter(|source| Files::of(source) <= files) {
            let Some(facts) = facts_of(source) else {
                continue;
            };
            sources.push(&**source);
            for binding in facts.bindings.iter() {
                if let Some(name) = binding.shared_name() {
                    shared.entry(name).or_default().push((&**source, binding));
                }
            }
        }
        Self {
            project,
            sources,
            bindings: RefCell::default(),
            shared,
            steps_left: Cell::new(0),
            session: RefCell::new(project.resolver().session()),
        }
    }

    pub fn node(&self, source: &'a Source, target: &Target) -> Option<NodeRef<'a>> {
        match target {
            &Target::Node(index) => Some(NodeRef { source, index }),
            Target::Name(name) => self.node_named(source, name),
        }
    }

    pub fn node_named(&self, source: &'a Source, name: &Name) -> Option<NodeRef<'a>> {
        match self.look_up(source, name, Want::Node)? {
            Meaning::Node(node) => Some(node),
            _ => None,
        }
    }

    pub fn definition(&self, source: &'a Source, name: &Name) -> Option<Symbol<'a>> {
        match self.look_up(source, name, Want::Definition)? {
            Meaning::Definition(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// With `${name}` for what is not known.
    pub fn text(&self, source: &'a Source, text: &Text) -> String {
        let mut written = String::new();
        self.write(source, text, MAX_TEXT_DEPTH, &mut written);
        written
    }

    fn write(&self, source: &'a Source, text: &Text, depth: u8, written: &mut String) {
        for piece in &text.0 {
            let meaning = match piece {
                _ if written.len() > MAX_TEXT_BYTES => return,
                Piece::Value(name) | Piece::IfAny(name) if depth > 0 && may_be_constant(name) => {
                    self.look_up(source, name, Want::Text)
                }
                _ => None,
            };
            match (meaning, piece) {
                (Some(Meaning::Text(source, text)), _) => {
                    self.write(source, &text, depth - 1, written);
                }
                (_, Piece::Literal(literal)) => written.push_str(literal),
                (_, Piece::Value(name)) => written.push_str(&format!("${{{}}}", name.dotted)),
                (_, Piece::Unknown) => written.push_str("${…}"),
                (_, Piece::IfAny(_)) => {}
            }
        }
    }

    fn look_up(&self, source: &'a Source, name: &Name, want: Want) -> Option<Meaning<'a>> {
        self.steps_left.set(MAX_STEPS);
        self.find(source, name, want)
    }

    fn find(&self, source: &'a Source, name: &Name, want: Want) -> Option<Meaning<'a>> {
        self.steps_left.set(self.steps_left.get().checked_sub(1)?);
        let own = || self.bound(source, &name.dotted, want);
        let imported = || self.imported(source, &name.dotted, want);
        let resolved = || self.resolved(source, name, want);
        match &name.origin {
            Origin::Project => self.nearest(source, &name.dotted, want),
            Origin::Module(module) => {
                self.in_module(self.module(source, module)?, &name.dotted, want)
            }
            Origin::Variable => resolved(),
            // A function's binding is its result, which is not what handles a request.
            Origin::File if want == Want::Definition => resolved().or_else(imported),
            Origin::File => own().or_else(imported).or_else(resolved),
        }
    }

    /// Through the file's own bindings of the name, or of its first parts.
    fn bound(&self, source: &'a Source, dotted: &str, want: Want) -> Option<Meaning<'a>> {
        splits(dotted).find_map(|(head, rest)| {
            self.follow_last(source, (head, rest), want, |binding| binding.name == head)
        })
    }

    /// What `rest` means within the last binding that ends like `head`, is accepted, and leads anywhere.
    fn follow_last(
        &self,
        source: &'a Source,
        (head, rest): (&str, &str),
        want: Want,
        accepts: impl Fn(&Binding) -> bool,
    ) -> Option<Meaning<'a>> {
        if want == Want::Node && facts_of(source).is_none() {
            return None;
        }
        let bindings = self.bindings_of(source);
        let named = bindings.get(bare_name(head))?.iter().rev();
        let mut accepted = named.filter(|binding| accepts(binding));
        accepted.find_map(|binding| self.follow(source, binding, rest, want))
    }

    fn bindings_of(&self, source: &'a Source) -> Rc<Bindings> {
        let index = || {
            let written = match facts_of(source) {
                Some(facts) => facts.bindings.clone(),
                None => self.parse(source).unwrap_or_default(),
            };
            let mut bindings = Bindings::default();
            for binding in written {
                let key = bare_name(&binding.name).into();
                bindings.entry(key).or_default().push(binding);
            }
            Rc::new(bindings)
        };
        let mut known = self.bindings.borrow_mut();
        known.entry(&source.path).or_insert_with(index).clone()
    }

    fn parse(&self, source: &Source) -> Option<Vec<Binding>> {
        if source.line_count > MAX_LINES_PARSED {
            return None;
        }
        Some(source.language()?.bindings(&self.project.text(source)?))
    }

    fn follow(
        &self,
        source: &'a Source,
        binding: &Binding,
        rest: &str,
        want: Want,
    ) -> Option<Meaning<'a>> {
        match (&binding.value, want) {
            (Bound::Target(Target::Name(name)), _) => self.find(source, &name.member(rest), want),
            _ if !rest.is_empty() => None,
            (&Bound::Target(Target::Node(index)), Want::Node) => {
                Some(Meaning::Node(NodeRef { source, index }))
            }
            (Bound::Text(text), Want::Text) => Some(Meaning::Text(source, text.clone())),
            _ => None,
        }
    }

    /// Through an import of what may be no definition, such as the value of a whole module.
    fn imported(&self, source: &'a Source, dotted: &str, want: Want) -> Option<Meaning<'a>> {
        let (first, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        let mut imports = source.outline()?.imports.iter();
        let import = imports.find(|import| import.local_name() == first)?;
        let file = self.module(source, &import.module)?;
        let taken = import.name.as_deref().filter(|name| *name != MODULE_VALUE);
        self.in_module(file, &joined(taken.unwrap_or_default(), rest), want)
    }

    fn in_module(&self, file: &'a Source, dotted: &str, want: Want) -> Option<Meaning<'a>> {
        let of_value = || self.bound(file, &joined(MODULE_VALUE, dotted), want);
        if dotted.is_empty() {
            return of_value();
        }
        self.find(file, &Name::new(Origin::File, dotted, 0), want)
            .or_else(of_value)
    }

    /// The one file of a module, or a file by its path from some folder above.
    fn module(&self, source: &Source, module: &str) -> Option<&'a Source> {
        let files = self
            .project
            .resolver()
            .files_of_module(&source.path, module);
        if let [file] = files[..] {
            return self.project.source(file.as_str());
        }
        let mut folders = source.path.ancestors().chain([RelPath::root()]);
        folders.find_map(|folder| self.project.source(folder.join(module)?.as_str()))
    }

    /// Through the definition or the module that the resolver gives for the name, or for its first parts.
    fn resolved(&self, source: &'a Source, name: &Name, want: Want) -> Option<Meaning<'a>> {
        let resolver = self.project.resolver();
        splits(&name.dotted).find_map(|(head, rest)| {
            let named = match name.origin {
                Origin::File => resolver.dotted_name(&source.path, head),
                _ => None,
            };
            let symbol = match named {
                Some(Named::Module(files)) => {
                    let [file] = files[..] else { return None };
                    return self.in_module(self.project.source(file.as_str())?, rest, want);
                }
                Some(Named::Definitions(ids)) => symbol_of(self.project, *ids.first()?)?,
                None => self.referred_to(source, head, name.line)?,
            };
            self.within(symbol, rest, want)
        })
    }

    /// What the reference on a line means, which takes the types of variables into account.
    fn referred_to(&self, source: &Source, dotted: &str, line: u32) -> Option<Symbol<'a>> {
        let name = bare_name(dotted);
        let on_line = source.outline()?.references_in(Lines::one(line));
        let mut references: Vec<&Reference> = on_line.iter().filter(|r| r.name == name).collect();
        // In `router.Get("/", handler.Get)`, the one that is not called.
        if references.len() > 1 {
            references.retain(|reference| reference.usage != Usage::Call);
        }
        let [reference] = references[..] else {
            return None;
        };
        let targets = self.session.borrow_mut().targets(&source.path, reference);
        symbol_of(self.project, *targets.first()?)
    }

    /// What `rest` means within a definition.
    fn within(&self, symbol: Symbol<'a>, rest: &str, want: Want) -> Option<Meaning<'a>> {
        let Symbol { source, definition } = symbol;
        if want == Want::Definition && rest.is_empty() {
            return Some(Meaning::Definition(symbol));
        }
        let is_code = definition.kind.is_callable();
        if is_code && rest.is_empty() && want == Want::Text && definition.lines.count() > 3 {
            return None;
        }
        let full = joined(definition.name(), rest);
        splits(&full).find_map(|(head, rest)| {
            self.follow_last(source, (head, rest), want, |binding| {
                let start = binding.name.strip_suffix(head);
                start.is_some_and(|start| start.is_empty() || start.ends_with('.'))
                    && definition.lines.contains(binding.line)
            })
        })
    }

    /// The binding of this name in the file nearest to `source`, unless two are as near.
    fn nearest(&self, source: &Source, name: &str, want: Want) -> Option<Meaning<'a>> {
        let nearness = |other: &Source| {
            let shared = common_prefix_len(&source.path, &other.path);
            (Reverse(other.role), shared)
        };
        let all = self.shared.get(name)?;
        let &(file, binding) = all.iter().max_by_key(|(other, _)| nearness(other))?;
        let mut others = all.iter().filter(|(other, _)| other.path != file.path);
        if others.any(|(other, _)| nearness(other) == nearness(file)) {
            return None;
        }
        self.follow(file, binding, "", want)
    }
}

/// The default of a field such as `user.name` is not its value.
fn may_be_constant(name: &Name) -> bool {
    let last = name.last_part();
    let says = |word: &&str| last.to_lowercase().contains(word);
    name.origin != Origin::Variable
        || !last.contains(char::is_lowercase)
        || ["url", "prefix", "path", "base"].iter().any(says)
}

/// `a.b` and nothing, then `a` and `b`.
fn splits(dotted: &str) -> impl Iterator<Item = (&str, &str)> {
    let dots = dotted.rmatch_indices('.');
    std::iter::once((dotted, "")).chain(dots.map(|(at, _)| (&dotted[..at], &dotted[at + 1..])))
}

fn joined(first: &str, rest: &str) -> String {
    format!("{first}.{rest}").trim_matches('.').to_owned()
}
