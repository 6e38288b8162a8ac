//! One file's routers, endpoints and requests, with the names that only the whole project can resolve.

use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use crate::base::Lines;
use crate::base::words::bare_name;

/// The method of an endpoint that takes every method.
pub const ANY_METHOD: &str = "ANY";
/// The name of the binding for what a module as a whole stands for.
pub const MODULE_VALUE: &str = crate::code::languages::shared::DEFAULT_EXPORT;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub nodes: Vec<Node>,
    pub mounts: Vec<Mount>,
    pub endpoints: Vec<Endpoint>,
    pub requests: Vec<Request>,
    /// In the order of the text.
    pub bindings: Vec<Binding>,
}

/// A router or a client: what puts a prefix before paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: NodeKind,
    pub prefix: Text,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NodeKind {
    /// A router that can be served as it is.
    App,
    /// A router whose paths are not complete until it is mounted.
    Router,
    /// With its method, if it always sends the same.
    Client(Option<SmolStr>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// An index into this file's nodes.
    Node(u32),
    /// What may turn out to be a node of any file.
    Name(Name),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub parent: Target,
    pub child: Target,
    pub prefix: Text,
    /// Whether the child's own prefix no longer counts.
    pub replaces_prefix: bool,
    /// Whether the child's paths end without a slash, however they are written.
    pub drops_trailing_slash: bool,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    /// `None` if the path is complete.
    pub router: Option<Target>,
    /// False if it is an endpoint only if `router` turns out to be one.
    pub is_sure: bool,
    /// In capitals. Empty for any.
    pub methods: Vec<SmolStr>,
    pub path: Text,
    /// The path that the framework's convention gives, if neither it nor its routers have one.
    pub conventional_path: Option<SmolStr>,
    /// Words of the complete path, each with what the framework puts in its place.
    pub replacements: Vec<(SmolStr, SmolStr)>,
    pub handler: Handler,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Handler {
    /// The definition whose name is on this line.
    Defined(u32),
    /// A function with no name.
    Inline(Lines),
    /// A function, or a class with a method for each HTTP method.
    Named(Name),
    /// A class with a method for each action on a collection.
    Resource(Name),
    /// A method of a class that the framework finds by its name, with no import.
    Action {
        class: Name,
        method: SmolStr,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// What may supply a base URL, the likeliest first.
    pub clients: Vec<Target>,
    /// False if it is a request only if one of `clients` turns out to be one.
    pub is_sure: bool,
    /// In capitals. `None` if it is not known.
    pub method: Option<SmolStr>,
    pub url: Text,
    pub line: u32,
}

/// A name that other code can use. A function's stands for what it returns, and `f.0` for its first parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: SmolStr,
    pub line: u32,
    pub value: Bound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bound {
    Text(Text),
    Target(Target),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub origin: Origin,
    /// With `.` between its parts. Empty for a module itself.
    pub dotted: SmolStr,
    /// Of its last part.
    pub line: u32,
}

/// Where the first part of a name is looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    File,
    /// A variable whose value is not known, though its type may be.
    Variable,
    /// In a module or a file, as the code writes it.
    Module(SmolStr),
    /// In the nearest file that binds it: a setting of the whole application.
    Project,
}

/// A string, with holes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Literal(SmolStr),
    Value(Name),
    /// Nothing, unless the name is bound.
    IfAny(Name),
    Unknown,
}

impl Facts {
    pub(super) fn is_empty(&self) -> bool {
        let is_setting = |binding: &Binding| binding.name.starts_with(Name::SETTING_MARK);
        self.nodes.is_empty()
            && self.mounts.is_empty()
            && self.endpoints.is_empty()
            && self.requests.is_empty()
            && !self.bindings.iter().any(is_setting)
    }
}

impl Binding {
    /// What [`Origin::Project`] calls it, if it is a setting or a function's first parameter.
    pub fn shared_name(&self) -> Option<&str> {
        if self.name.starts_with(Name::SETTING_MARK) {
            return Some(&self.name);
        }
        let function = self.name.strip_suffix(".0")?;
        self.name
            .get(function.rfind('.').map_or(0, |dot| dot + 1)..)
    }
}

impl Endpoint {
    pub(in crate::code) fn new(methods: &[&str], path: Text, handler: Handler, line: u32) -> Self {
        Self {
            router: None,
            is_sure: true,
            methods: methods.iter().map(|&method| method.into()).collect(),
            path,
            conventional_path: None,
            replacements: Vec::new(),
            handler,
            line,
        }
    }

    /// Makes it no endpoint after all.
    pub(in crate::code) fn withdraw(&mut self) {
        self.router = None;
        self.is_sure = false;
    }

    pub(in crate::code) fn on(self, router: Target) -> Self {
        Self {
            router: Some(router),
            ..self
        }
    }
}

impl Name {
    /// Starts the names of [`Origin::Project`], as no identifier can.
    const SETTING_MARK: char = '@';
    /// The setting for requests that name no client of their own.
    pub(in crate::code) const DEFAULT_BASE_URL: &str = "@base URL";

    pub fn new(origin: Origin, dotted: &str, line: u32) -> Self {
        Self {
            origin,
            dotted: dotted.into(),
            line,
        }
    }

    pub(in crate::code) fn of_module(module: &str, line: u32) -> Self {
        Self::new(Origin::Module(module.into()), "", line)
    }

    pub(in crate::code) fn of_setting(setting: &str) -> Self {
        Self::new(
            Origin::Project,
            &format!("{}{setting}", Self::SETTING_MARK),
            0,
        )
    }

    pub(in crate::code) fn default_base_url() -> Self {
        Self::new(Origin::Project, Self::DEFAULT_BASE_URL, 0)
    }

    /// Without its last part.
    pub fn owner(&self) -> Self {
        let (owner, _) = self.dotted.rsplit_once('.').unwrap_or_default();
        Self::new(self.origin.clone(), owner, self.line)
    }

    pub fn member(&self, member: &str) -> Self {
        let dotted = if self.dotted.is_empty() || member.is_empty() {
            format_smolstr!("{}{member}", self.dotted)
        } else {
            format_smolstr!("{}.{member}", self.dotted)
        };
        Self {
            dotted,
            ..self.clone()
        }
    }

    pub fn last_part(&self) -> &str {
        bare_name(&self.dotted)
    }
}

impl Text {
    /// No URL is longer, and the bounds keep `a = a + a` from growing.
    const MAX_PIECES: usize = 24;
    const MAX_LITERAL_BYTES: usize = 400;

    pub(in crate::code) fn of(literal: &str) -> Self {
        Self::default().and(literal)
    }

    pub(in crate::code) fn and(mut self, literal: &str) -> Self {
        self.push(Piece::Literal(literal.into()));
        self
    }

    pub(in crate::code) fn then(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|piece| self.push(piece));
        self
    }

    pub(in crate::code) fn push(&mut self, mut piece: Piece) {
        if let Piece::Literal(new) = &mut piece {
            if new.is_empty() {
                return;
            }
            if let Some(Piece::Literal(last)) = self.0.last() {
                *new = format_smolstr!("{last}{new}");
                self.0.pop();
            }
            if new.len() > Self::MAX_LITERAL_BYTES {
                piece = Piece::Unknown;
            }
        }
        if self.0.len() >= Self::MAX_PIECES {
            self.0.pop();
            piece = Piece::Unknown;
        }
        self.0.push(piece);
    }

    /// `None` if it has a hole.
    pub(in crate::code) fn literal(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Piece::Literal(literal)] => Some(literal),
            _ => None,
        }
    }

    /// Whether it is written like a URL or an absolute path, as far as it is known.
    pub(in crate::code) fn is_path(&self) -> bool {
        match &self.0[..] {
            [Piece::Literal(start), ..] => start.starts_with('/') || start.contains("://"),
            pieces => pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Literal(literal) if literal.contains('/'))),
        }
    }
}
