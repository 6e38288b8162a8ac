//! The values that evidence reads, however it reaches them: through objects, aliases, modules and files of data.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use super::mentions::Mention;
use super::{Collector, FactKind, Keeping};
use crate::base::words::bare_name;
use crate::code::{
    Definition, DefinitionId, Kind, Reference, Setting, SettingKind, Token, Usage, names,
};
use crate::evidence::constants::{MAX_CONSTANT_DEPTH, MAX_CONSTANTS};
use crate::evidence::extract::{Subject, hash, span_contains};
use crate::evidence::locals::{is_literal, is_literal_value};
use crate::evidence::version::FileVersion;
use crate::model::Source;

/// A longer alias describes a type of its own, and is more than another name for one.
const MAX_ALIAS_TOKENS: usize = 16;

/// A value, as one version of one file has it.
struct Value<'a> {
    name: String,
    hash: String,
    keeping: Keeping,
    source: &'a Source,
    /// The code that makes it, which may read other values.
    spans: Vec<Range<usize>>,
    /// What it is in the file's outline, if later statements can change it.
    variable: Option<&'a Definition>,
}

impl<'a> Collector<'_, 'a> {
    /// A breadth-first search from the names that the evidence uses.
    pub(super) fn read_values(&mut self, mentions: Vec<Mention>) {
        for cited in self.cited_definitions().into_iter().take(1) {
            if cited.is_value() {
                self.read_assignments(self.source, cited);
            }
            if let Some(value) = self.position_in_enum(self.source, cited.span.start, cited.name())
            {
                self.add_value(&value);
            }
        }
        self.read_locals_in_strings();
        self.read_data_files(self.source, &self.own.clone());

        let mut seen = BTreeSet::new();
        let mut queue = VecDeque::from([(self.source, mentions, 0)]);
        while let Some((source, mentions, depth)) = queue.pop_front() {
            for mention in &mentions {
                for value in self.values_of(source, mention) {
                    let is_full = seen.len() >= MAX_CONSTANTS
                        && !self.is_recorded(FactKind::Value, &value.name);
                    if is_full || !seen.insert((value.name.clone(), value.hash.clone())) {
                        continue;
                    }
                    self.add_value(&value);
                    if depth == 0
                        && let Some(variable) = value.variable
                    {
                        self.read_assignments(value.source, variable);
                    }
                    if depth < MAX_CONSTANT_DEPTH
                        && let Some(version) = self.context.version(value.source)
                    {
                        self.read_data_files(value.source, &value.spans);
                        let mentions = self.mentions(value.source, &version, &value.spans);
                        queue.push_back((value.source, mentions, depth + 1));
                    }
                }
            }
        }
    }

    fn add_value(&mut self, value: &Value) {
        let mut constants = self.evidence.dependencies.iter();
        let is_constant =
            constants.any(|it| it.plain == value.hash && value.name.ends_with(&it.name));
        let keeping = if is_constant {
            Keeping::Spare
        } else {
            value.keeping
        };
        let reason = format!("{} changed", value.name);
        self.add(
            FactKind::Value,
            &value.name,
            vec![value.hash.clone()],
            keeping,
            reason,
        );
    }

    fn values_of(&mut self, source: &'a Source, mention: &Mention) -> Vec<Value<'a>> {
        let Mention { reference, meaning } = mention;
        let symbols = self.symbols(&meaning.definitions);
        if symbols
            .iter()
            .any(|(_, it)| it.kind.is_callable() && !it.is_value())
        {
            return Vec::new();
        }
        let mut values = Vec::new();
        for &(home, definition) in &symbols {
            values.extend(self.defined_value(home, definition));
            values.extend(self.directed_value(home, definition));
            values.extend(self.property_default(home, definition));
            // A header only says that a variable exists.
            if definition.kind == Kind::Constant
                && home.language().is_some_and(|it| it.has_headers())
                && !definition.signature.contains('=')
            {
                let mut namesakes = self.namesakes(definition.name());
                namesakes.retain(|(_, it)| {
                    it.qualified == definition.qualified
                        && it.visibility == definition.visibility
                        && it.signature.contains('=')
                });
                if let [(home, defined)] = namesakes[..] {
                    values.extend(self.defined_value(home, defined));
                }
            }
            values.extend(self.position_in_enum(home, definition.span.start, definition.name()));
        }
        for owner in self.owners(source, mention) {
            values.extend(self.first_value(source, owner, &reference.name));
        }
        if symbols.is_empty() {
            values.extend(self.undefined_value(source, reference));
        }
        // A type that could be worked out may no longer be, while its field is as it was.
        if symbols.is_empty() && reference.object.is_some() && !meaning.is_foreign {
            for (home, namesake) in self.namesakes(&reference.name) {
                if self.is_recorded(FactKind::Value, &namesake.qualified) {
                    values.extend(self.defined_value(home, namesake));
                }
            }
        }
        values
    }

    /// That of a constant, of a field with a default, or of another name for a type.
    fn defined_value(
        &mut self,
        source: &'a Source,
        definition: &'a Definition,
    ) -> Option<Value<'a>> {
        let is_alias =
            definition.kind == Kind::Alias && !definition.signature.contains(['{', '|', '(']);
        // Such as the member `SLOW(30)` of an enum.
        let has_arguments = definition.kind == Kind::Field
            && definition
                .signature
                .split_once('(')
                .is_some_and(|(name, rest)| {
                    name == definition.name() && rest.split(',').any(|it| is_literal(it.trim()))
                });
        if !(definition.is_value() || is_alias || has_arguments)
            || self.is_own(source, &definition.span)
        {
            return None;
        }
        let version = self.context.version(source)?;
        let is_short = version.tokens_in(definition.span.clone()).len() <= MAX_ALIAS_TOKENS;
        let definitions = version.definitions_named(&definition.qualified);
        let mut defining = definitions.clone();
        defining.retain(|it| it.is_value() || it.kind == definition.kind);
        (!is_alias || is_short).then(|| Value {
            name: definition.qualified.to_string(),
            hash: version.plain_value(&defining),
            keeping: Keeping::Kept,
            source,
            spans: defining.iter().map(|it| it.span.clone()).collect(),
            variable: (!is_alias).then_some(definition),
        })
    }

    /// What follows the accessors of a property, as in `int Limit { get; } = 3;`.
    fn property_default(&mut self, source: &'a Source, property: &Definition) -> Option<Value<'a>> {
        if property.kind != Kind::Field
            || property.body_start >= property.span.end
            || property.is_value()
        {
            return None;
        }
        let version = self.context.version(source)?;
        let mut settings = version.structure()?.syntax.settings.iter();
        let default = settings.find(|it| it.span.start == property.span.start)?;
        Some(Value::of_settings(
            property.qualified.to_string(),
            source,
            &version,
            &[default],
        ))
    }

    /// That of a variable which a comment fills, as `//go:embed` does.
    fn directed_value(&mut self, source: &'a Source, definition: &Definition) -> Option<Value<'a>> {
        if definition.kind != Kind::Constant || definition.signature.contains('=') {
            return None;
        }
        let version = self.context.version(source)?;
        let mut directives = version.directives_over(&definition.span);
        let directive = directives.find(|it| it.text.starts_with("//") && it.span.start > 0)?;
        for file in directive.text.split_whitespace().skip(1) {
            self.read_entry(source, file, None, &[]);
        }
        let name = format!("the directive of {}", definition.name());
        Some(Value::plain(name, hash([&directive.text]), source))
    }

    /// The locals that a quote reads inside its strings, where the search for constants does not look.
    fn read_locals_in_strings(&mut self) {
        let version = self.version.clone();
        let (Subject::Code { span, .. }, Some(structure)) =
            (&self.evidence.subject, version.structure())
        else {
            return;
        };
        let variables = &structure.syntax.variables;
        for string in structure
            .within(span.clone())
            .filter(|it| it.string().is_some())
        {
            for declaration in variables.declarations_of(&string.whole) {
                let tokens = version.tokens_in(declaration.clone());
                if declaration.start < span.start && is_literal_value(&tokens) {
                    let name = "a local that it reads".to_owned();
                    self.add_value(&Value::plain(
                        name,
                        version.plain_spans([declaration]),
                        self.source,
                    ));
                }
            }
        }
    }

    /// A member of an enum that has no value of its own takes one from the members before it. `offset` is in
    /// the enum, and not after the member's name.
    fn position_in_enum(
        &mut self,
        source: &'a Source,
        offset: usize,
        name: &str,
    ) -> Option<Value<'a>> {
        let rules = source.language()?.evidence_rules();
        let takes_number = rules.ordinal_words.is_none_or(|words| {
            let mut tokens = self
                .own
                .iter()
                .flat_map(|span| self.version.tokens_in(span.clone()));
            tokens.any(|token| words.contains(&token.text.as_str()))
        });
        if !takes_number {
            return None;
        }
        let outline = source.outline()?;
        let definition = outline
            .definitions
            .iter()
            .rfind(|it| it.span.contains(&offset))?;
        if !matches!(definition.kind, Kind::Constant | Kind::Field | Kind::Class) {
            return None;
        }
        let version = self.context.version(source)?;
        let is_counted = rules
            .counting_word
            .is_some_and(|word| names(&definition.signature).any(|it| it == word));
        let before = if is_counted {
            outline
                .definitions
                .get(definition.parent? as usize)?
                .body_start..definition.span.start
        } else {
            version.members_before(offset, name)?
        };
        let name = format!("the place of {name} in its enum");
        Some(Value::plain(name, version.plain_spans([before]), source))
    }

    /// The types whose field a name may be, nearest first.
    fn owners(&mut self, source: &Source, mention: &Mention) -> Vec<DefinitionId> {
        let reference = &mention.reference;
        let resolver = self.context.project.resolver();
        let mut owners = mention.meaning.receivers.clone();
        let may_be_bare_field = reference.receiver.is_empty()
            && reference.usage == Usage::Read
            && source.language().is_some_and(|it| it.has_implicit_self());
        if owners.is_empty()
            && (may_be_bare_field || reference.receiver == Reference::SELF_RECEIVER)
        {
            let method = source
                .outline()
                .and_then(|it| it.enclosing_definition(reference.line));
            let id = method.and_then(|method| resolver.id_of(&source.path, method));
            owners.extend(id.and_then(|id| self.session.owner_type(id)));
        }
        if let Some(&first) = owners.first() {
            owners.extend(self.session.ancestors(first));
        }
        owners
    }

    /// What the constructors of a type give a field. It counts if a literal or a constant goes into it.
    fn first_value(
        &mut self,
        reader: &'a Source,
        owner: DefinitionId,
        field: &str,
    ) -> Option<Value<'a>> {
        let (home, owner) = self.symbol(owner)?;
        let name = format!("{}.{field}", owner.name());
        // Settings are named without the sign of a private field.
        let field = field.trim_start_matches('#');
        for source in [home, reader] {
            let version = self.context.version(source)?;
            let mut settings = version.constructor_settings(owner.name(), field);
            // Such as the default of the parameter that it is set to.
            for token in version
                .values_tokens(&settings)
                .iter()
                .filter(|it| it.is_identifier() && it.text != field)
            {
                let defaults = version
                    .constructor_settings(owner.name(), &token.text)
                    .into_iter();
                settings.extend(defaults.filter(|it| it.kind == SettingKind::Entry));
            }
            settings.retain(|it| !self.is_own(source, &it.span));
            if settings.is_empty() {
                continue;
            }
            let is_fixed = |token: &&Token| {
                is_literal(&token.text)
                    || (token.is_identifier()
                        && token.text.len() > 1
                        && !token.text.contains(char::is_lowercase))
            };
            let counts = version.values_tokens(&settings).iter().any(is_fixed);
            let mut value = Value::of_settings(name, source, &version, &settings);
            if !counts {
                value.keeping = Keeping::Spare;
                value.spans.clear();
            }
            return Some(value);
        }
        // The field is still read, but gets its value in another way, so the mark can name it.
        let mut unset = Value::plain(name, hash([""]), home);
        unset.keeping = Keeping::Spare;
        self.is_recorded(FactKind::Value, &unset.name)
            .then_some(unset)
    }

    /// What no outline defines: an entry of what a module exports, a name that is set at the top of the file in
    /// some other way, or a member of an enum that has no value.
    fn undefined_value(&mut self, source: &'a Source, reference: &Reference) -> Option<Value<'a>> {
        let project = self.context.project;
        let is_bare = reference.receiver.is_empty();
        if !is_bare {
            let named = self.session.named_by_object(&source.path, reference);
            if let Some(&(home, owner)) = self
                .symbols(&named)
                .first()
                .filter(|(_, it)| it.kind == Kind::Class)
            {
                return self.position_in_enum(home, owner.body_start, &reference.name);
            }
        }
        let root = if is_bare {
            &reference.name
        } else {
            &reference.receiver
        };
        let import = source
            .outline()?
            .imports
            .iter()
            .find(|it| it.local_name() == root);
        let (home, name) = match import {
            Some(import) => {
                let path = project
                    .resolver()
                    .module_file(&source.path, &import.module)?;
                let imported = if is_bare {
                    import.name.as_deref()
                } else {
                    None
                };
                (
                    project.source(path.as_str())?,
                    imported.unwrap_or(&reference.name),
                )
            }
            None if is_bare => (source, reference.name.as_str()),
            None => return None,
        };
        let version = self.context.version(home)?;
        let mut settings: Vec<&Setting> = version.settings_with(name).collect();
        settings.retain(|it| {
            it.name() == name
                && it.kind != SettingKind::Mutation
                && version.definition_at(it.span.start).is_none()
                && !self.is_own(home, &it.span)
        });
        let first = settings.first()?;
        let mut value = Value::of_settings(name.to_owned(), home, &version, &settings);
        // A value that is given inside a string has no tokens of its own: `"${LIMIT:=3}"`.
        if !self.is_first_edition() && version.tokens_in(first.value.clone()).is_empty() {
            value.hash = hash(
                settings
                    .iter()
                    .filter_map(|it| version.text.get(it.value.clone())),
            );
        }
        Some(value)
    }
}

impl<'a> Value<'a> {
    /// One that reads no others.
    fn plain(name: String, hash: String, source: &'a Source) -> Self {
        Self {
            name,
            hash,
            keeping: Keeping::Kept,
            source,
            spans: Vec::new(),
            variable: None,
        }
    }

    fn of_settings(
        name: String,
        source: &'a Source,
        version: &FileVersion,
        settings: &[&Setting],
    ) -> Self {
        let spans: Vec<Range<usize>> = settings.iter().map(|it| it.value.clone()).collect();
        let hashes: BTreeSet<String> = spans
            .iter()
            .map(|span| version.plain_spans([span.clone()]))
            .collect();
        Self {
            spans,
            ..Self::plain(name, hash(hashes), source)
        }
    }
}

impl FileVersion {
    /// Where the constructors of a type, or its header, set something of this name.
    fn constructor_settings<'s>(&'s self, type_name: &str, name: &str) -> Vec<&'s Setting> {
        let (Some(language), Some(structure)) = (self.language, self.structure()) else {
            return Vec::new();
        };
        let constructs = |it: &Definition| {
            let is_member = bare_name(it.owner()) == type_name;
            let is_factory = (language.evidence_rules().is_factory)(&it.signature, type_name);
            match it.kind.is_callable() {
                true if is_member => language.is_constructor(it) || is_factory,
                true => (is_factory || it.name() == type_name) && it.owner().is_empty(),
                false => it.kind.is_type() && it.name() == type_name,
            }
        };
        let settings = structure.syntax.settings.iter();
        settings
            .filter(|it| it.name() == name && it.kind != SettingKind::Mutation)
            .filter(|it| self.definition_at(it.value.start).is_some_and(constructs))
            .filter(|it| !self.is_unrelated_local(it, type_name))
            .collect()
    }

    fn values_tokens(&self, settings: &[&Setting]) -> Vec<&Token> {
        settings
            .iter()
            .flat_map(|it| self.tokens_in(it.value.clone()))
            .collect()
    }

    /// The members of the enum around `offset` that stand before `name`, unless that has a value of its own.
    fn members_before(&self, offset: usize, name: &str) -> Option<Range<usize>> {
        let mut enums = self.structure()?.syntax.enums.iter();
        let body = enums.rfind(|body| span_contains(body, &(offset..offset + 1)))?;
        let tokens = self.tokens_in(offset..body.end);
        let index = tokens.iter().position(|token| token.text == name)?;
        let has_value = tokens.get(index + 1).is_some_and(|next| next.text == "=");
        (!has_value).then(|| body.start..tokens[index].at)
    }
}
