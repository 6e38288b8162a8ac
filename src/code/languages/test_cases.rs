//! Tells a file of tests from the helpers and fixtures that stand beside it.

use super::Language;
use crate::base::{RelPath, words};
use crate::code::{Definition, Kind, Outline, Reference, Usage};

/// The calls that declare a test, where a test is no definition.
const DECLARING_CALLS: &[&str] = &["describe", "it", "specify", "suite", "test", "TEST_CASE"];
/// What may follow one of those, as in `test.each`.
const MODIFIERS: &[&str] = &["concurrent", "each", "for", "only", "serial", "skip"];
/// The endings by which runners find the files whose tests are calls.
const FILE_ENDINGS: &[&str] = &[".spec", ".test", "_spec", "_test"];
/// Attributes that mark a test, besides those that set `Definition::is_test`.
const MARKS: &[&str] = &[
    "Fact",
    "ParameterizedTest",
    "TestCase",
    "TestMethod",
    "Theory",
];
/// The words of a test file's name that say nothing of what it tests.
const NAME_AFFIXES: &[&str] = &["spec", "specs", "test", "tests", "unittest"];

impl Language {
    /// Whether a file that lies among tests has any for a runner to find.
    pub fn has_test_cases(self, path: &RelPath, outline: &Outline) -> bool {
        let finds_definitions = self.family() != Self::JavaScript.family();
        if finds_definitions && outline.definitions.iter().any(is_test_case) {
            return true;
        }
        let references = outline.references.iter();
        let mut calls = references.filter(|reference| reference.usage == Usage::Call);
        let function_around = |call: &Reference| {
            let around = outline.enclosing_definition(call.line);
            around.filter(|definition| definition.kind.is_callable())
        };
        // A project's own wrapper may have any name, and hand `it` to its callback.
        if FILE_ENDINGS.iter().any(|it| path.stem().ends_with(it)) {
            let is_statement = |call: &Reference| outline.at(call.line).is_none();
            return calls.any(|call| declares_test(call) || is_statement(call));
        }
        // A function that declares tests, and that its own file does not run, is a helper of other files.
        let is_run = |function: &Definition| {
            let mut references = outline.references.iter();
            references.any(|it| {
                it.usage == Usage::Call
                    && it.name == function.name()
                    && function_around(it).is_none()
            })
        };
        let mut declarations = calls.filter(|call| declares_test(call));
        declarations.any(|call| function_around(call).is_none_or(is_run))
    }

    /// Whether it is a test that can be run by its name, in a language whose runner takes no files.
    pub fn is_test_of_package(self, definition: &Definition) -> bool {
        self == Self::Go
            && definition.kind == Kind::Function
            && definition.name().starts_with("Test")
            && definition.name() != "TestMain"
    }

    pub fn is_test_affix(word: &str) -> bool {
        NAME_AFFIXES
            .iter()
            .any(|affix| word.eq_ignore_ascii_case(affix))
    }
}

fn is_test_case(definition: &Definition) -> bool {
    let name = definition.name();
    let is_named_so = name.to_ascii_lowercase().starts_with("test") && !name.starts_with("testing");
    let attributes = || definition.attributes.iter();
    let is_marked = attributes().any(|it| MARKS.contains(&it.as_str()));
    let is_fixture = attributes().any(|it| it.ends_with("fixture"));
    definition.kind.is_callable() && !is_fixture && (definition.is_test || is_named_so || is_marked)
}

/// `it(…)`, `RSpec.describe`, `test.each(…)`, or a wrapper such as `describeEachDriver(…)`.
fn declares_test(call: &Reference) -> bool {
    let name = call.name.as_str();
    if call.receiver.is_empty() {
        return DECLARING_CALLS.contains(&name) || words::parts(name).first() == Some(&"describe");
    }
    name == "describe"
        || (DECLARING_CALLS.contains(&call.receiver.as_str()) && MODIFIERS.contains(&name))
}
