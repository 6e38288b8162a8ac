use crate::support::*;

/// In each fixture, `Store.put` has a doc comment, and `run` in another file uses that file.
#[track_caller]
fn check(fixture: &str, library: &str, user: &str, symbol: &str) {
    let project = Project::new(fixture);
    assert_has(
        &project.ok(&["read-page", &format!("{library}#{symbol}")]),
        &[&format!("# {library}#{symbol} :"), "Keeps a value."],
    );
    assert_has(
        &project.ok(&["read-page", library]),
        &[&format!("Used by: {user}")],
    );
    assert_lacks(&project.ok(&["ingest"]), &["syntax error"]);
}

macro_rules! languages {
    ($($name:ident: $library:literal $code:literal, $user:literal $using:literal, $symbol:literal $(, $extra:literal)?;)*) => {$(
        #[test]
        fn $name() {
            check(concat!("//- ", $library, "\n", $code, "\n//- ", $user, "\n", $using, "\n" $(, $extra)?), $library, $user, $symbol);
        }
    )*};
}

languages! {
    rust_across_a_workspace: "core/src/store.rs" "pub struct Store;\ncfg_x! {\nimpl Store {\n/// Keeps a value.\n#[inline]\npub fn put(&self) {}\n}\n}", "app/src/main.rs" "use my_core::Store;\nfn main() {}", "Store.put",
        "//- core/Cargo.toml\n[package]\nname = \"my-core\"\n//- core/src/lib.rs\nmod store;\npub use store::Store;";
    python: "src/kv/store.py" "class Store:\n    def put(self):\n        \"Keeps a value.\"", "app/run.py" "from kv.store import Store", "Store.put", "//- src/kv/__init__.py\n";
    javascript: "lib/store.js" "function Store() {}\n/** Keeps a value. */\nStore.prototype.put = function () {};", "lib/run.js" "var Store = require('./store');", "Store.put";
    typescript_through_paths: "src/store.ts" "export class Store {\n/** Keeps a value. */\n$put<T>(a: T): void {}\n}", "src/run.tsx" "import { Store } from '@/store.js';\nexport const Run = () => <b>{new Store()}</b>;", "Store.$put",
        "//- tsconfig.json\n{ // paths\n\"compilerOptions\": {\"paths\": {\"@/*\": [\"src/*\"]}}}";
    go: "kv/store.go" "package kv\ntype Store struct{}\n// Keeps a value.\nfunc (s *Store) Put() {}", "main.go" "package main\nimport \"x.dev/m/kv\"\nfunc main() { var s kv.Store }", "Store.Put", "//- go.mod\nmodule x.dev/m";
    java: "kv/Store.java" "package a.kv;\npublic class Store {\n/** Keeps a value. */\n@Override public void put() {}\n}", "app/Run.java" "package a.app;\nimport a.kv.Store;\nclass Run {}", "Store.put";
    c: "include/store.h" "/* Keeps a value. */\nKV_EXTERN int put(int a);", "src/run.c" "#include <store.h>\nint main(void) { return put(1); }", "put";
    cpp: "store.cc" "namespace kv {\n// Keeps a value.\nvoid Store::put() {}\nint open() { return 1; }\n}", "run.cc" "int main() { return open(); }", "Store.put";
    csharp: "Store.cs" "namespace A.Kv;\npublic class Store {\n/// <summary>Keeps a value.</summary>\npublic void Put() {}\n}", "Run.cs" "using A.Kv;\nnamespace B { class Run { Store s = new Store(); } }", "Store.Put";
    ruby: "lib/store.rb" "class Store\n  # Keeps a value.\n  def put; end\nend", "lib/run.rb" "require_relative 'store'", "Store.put";
    php: "Store.php" "<?php\nnamespace A\\Kv;\nclass Store {\n/** Keeps a value. */\npublic function put() {}\n}", "Run.php" "<?php\nnamespace B;\nuse A\\Kv\\Store;", "Store.put";
    kotlin: "Store.kt" "package a.kv\n\nclass Store\ninternal constructor(a: Int) : Base {\n    /** Keeps a value. */\n    fun put() {}\n}", "Run.kt" "package b\n\nimport a.kv.Store\n", "Store.put";
    swift: "Store.swift" "struct Store {}\nextension Store {\n/// Keeps a value.\nfunc put() {}\n}", "Run.swift" "func run() { let s = Store() }", "Store.put";
    bash: "lib.sh" "x=1\n# Keeps a value.\nput() { :; }", "run.sh" "source \"$HERE/lib.sh\"\nput", "put";
}

#[test]
fn cpp_sees_through_attribute_macros_and_keeps_a_files_own_types_to_it() {
    let project = Project::new(
        "//- a.h\nstruct DB_EXPORT Options {\n  int size = 4;\n  int count GUARDED_BY(lock);\n};\nclass B {};\n//- t.cc\nstruct Order {};\n//- u.cc\nint f(Order o) { return 1; }",
    );
    ["a.h#Options.size", "a.h#Options.count"]
        .iter()
        .for_each(|it| _ = project.ok(&["read-page", it]));
    assert_lacks(&project.ok(&["read-page", "t.cc"]), &["Used by"]);
}
