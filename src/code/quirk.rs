//! Yes-or-no departures from the rules that languages share. A language lists its own in its `Spec`.

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    // Reading a file's outline.
    /// There is no keyword for a variable, so `x = 1` defines `x`, unless it is in a function.
    AssignmentsDefine,
    /// A variable is written `$name`.
    DollarNames,
    /// Only a comment that starts with `//!` describes the file.
    InnerDocComments,
    /// Tests are written in the file that they test, with imports of their own.
    InlineTests,
    /// A `'` before a name opens no string.
    Lifetimes,

    // Comparing two versions of some code.
    /// `'a'` and `"a"` are the same string, whatever they contain.
    QuotesAlike,
    /// `u"a"` and `f"a"` are the same string as `"a"`.
    IdlePrefixes,
    /// The key of a literal is an expression, so `{"a": 1}` is not `{a: 1}`.
    KeysAreValues,
    /// A `where` clause may end with a comma.
    TrailingBounds,
    /// A constant that is declared as `_` has no name.
    NamelessConstants,
    /// Tokens cover only the scripts of a file, so all but its definitions are compared as text.
    CitedAsText,

    // Resolving names.
    /// An enum's members are named without the enum: `RED`, not `Color.RED`.
    BareEnumerators,
    /// The namespace `A.B` sees the names of `A`.
    SeesOuterNamespaces,
    /// An import that is passed on holds in every file below its file's folder: `global using`.
    GlobalImports,
    /// A name that starts with a separator is looked up from the top: `\App\Tax`, `::Tax`.
    RootedNames,
    /// A function that is in no namespace can be named in all.
    GlobalFunctions,
    /// Every file opens the same outer modules, so only the inner name tells what is used.
    ReopenedModules,
    /// Each file is a module of its own, so two types of one name in one folder are unrelated.
    FilesAreModules,
    /// A module has a main value, which is imported under any name.
    DefaultExports,
    /// Every folder is a package, even one named `doc`.
    FoldersArePackages,
    /// A type implements an interface by having its methods, without naming it.
    ImplicitInterfaces,
    /// A field and a method may share a name, and a name that is only read means the field.
    FieldsApartFromMethods,
    /// A literal may leave out any field, so a new one asks nothing of the type's users.
    OptionalFields,
}
