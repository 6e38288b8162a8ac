//! Yes-or-no departures from the rules that languages share. A language lists its own in its `Spec`.

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    // Reading a file's outline.
    /// There is no keyword for a variable, so `x = 1` defines `x`, unless it is in a function.
    AssignmentsDefine,
    /// A function named `main` does not start the program.
    MainIsOrdinary,
    /// A variable is written `$name`.
    DollarNames,
    /// Only a comment that starts with `//!` describes the file.
    InnerDocComments,
    /// Tests are written in the file that they test, with imports of their own.
    InlineTests,

    // Comparing two versions of some code.
    /// `'a'` and `"a"` are the same string, whatever they contain.
    QuotesAlike,
    /// `u"a"` and `f"a"` are the same string as `"a"`.
    IdlePrefixes,
    /// The key of a literal is an expression, so `{"a": 1}` is not `{a: 1}`.
    KeysAreValues,
    /// A `where` clause may end with a comma.
    TrailingBounds,
    /// A constant with no value of its own takes one from its place in its group.
    CountedConstants,
    /// A variable's type follows its name, with no colon: `var size int`.
    NamesBeforeTypes,
    /// A constant that is declared as `_` has no name.
    NamelessConstants,

    // Resolving names.
    /// An enum's members are named without the enum: `RED`, not `Color.RED`.
    BareEnumerators,
    /// Outside a header, only functions can be seen from other files.
    Headers,
    /// The namespace `A.B` sees the names of `A`.
    SeesOuterNamespaces,
    /// Every file opens the same outer modules, so only the inner name tells what is used.
    ReopenedModules,
    /// Each file is a module of its own, so two types of one name in one folder are unrelated.
    FilesAreModules,
    /// A type implements an interface by having its methods, without naming it.
    ImplicitInterfaces,
}
