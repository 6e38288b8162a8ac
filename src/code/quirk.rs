//! Where a language departs from the shared rules. Each lists its own in its `Spec`.

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// Any assignment looks like a constant's definition, and in a function is none.
    AssignmentsDefine,
    /// A function named `main` does not start the program.
    MainIsOrdinary,
    /// A variable is written `$name`.
    DollarNames,
    /// Only a comment that starts with `//!` describes the file.
    InnerDocComments,
    /// Tests stand in the file that they test, with imports of their own.
    InlineTests,

    /// `'a'` and `"a"` are the same string, whatever they hold.
    QuotesAlike,
    /// The prefixes `u` and `f` add nothing to a string without fields.
    IdlePrefixes,
    /// `{"a": 1}` is not `{a: 1}`.
    KeysAreValues,
    /// A `where` clause may end with a comma.
    TrailingBounds,
    /// A constant with no value of its own takes one from its place in its group.
    CountedConstants,
    /// A variable's type follows its name, with no colon.
    NamesBeforeTypes,
    /// A constant that is declared as `_` has no name.
    NamelessConstants,

    /// An enum's members are named without the enum.
    BareEnumerators,
    /// Outside a header, only functions can be seen from other files.
    Headers,
    /// A namespace sees the names of those around it.
    SeesOuterNamespaces,
    /// Every file opens the same outer modules, so only the inner name tells what is used.
    ReopenedModules,
    /// The files of a folder are modules of their own, so types of one name in them differ.
    FilesAreModules,
    /// A type implements an interface by having its methods.
    ImplicitInterfaces,
}
