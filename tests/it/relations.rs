use crate::support::{Project, assert_has, assert_lacks};

const POOLS: &str = r#"
    //- app/pool.py
    class Pool:
        def __init__(self): pass
        def open(self):
            self.send()
        def send(self): pass
        def get(self): pass
        def cached(self): pass
    //- app/manager.py
    import os
    class Manager(dict):
        def __init__(self):
            super().__init__()
        def open(self, pool, settings):
            pool.open(os.environ.get("A"), settings.get("B"))
    @app.cached
    def run(): pass
"#;

#[test]
fn a_name_that_occurs_is_never_said_to_have_no_callers() {
    let project = Project::new(POOLS);
    assert_has(
        &project.ok(&["query", "callers of get"]),
        &["By name only", "app/manager.py:6"],
    );
    assert_has(
        &project.ok(&["query", "callers of cached"]),
        &["Possibly, as a decorator (1):\n- app/manager.py:7"],
    );
}

#[test]
fn a_guess_by_name_is_made_only_where_it_may_be_right() {
    let project = Project::new(POOLS);
    assert_lacks(&project.ok(&["read-page", "Manager.open"]), &["Pool.get"]);
    assert_lacks(
        &project.ok(&["query", "callers of Pool.__init__"]),
        &["manager.py:4"],
    );
    assert_has(
        &project.ok(&["query", "how does Manager.open reach Pool.send"]),
        &[
            "No chain",
            "Manager.open calls `open`: the type of its receiver is not known",
            "app/pool.py:4 Pool.open (uses Pool.send)",
        ],
    );
}

#[test]
fn a_go_parameter_keeps_the_package_of_its_type() {
    let project = Project::new(
        "//- go.mod\nmodule x.y/cli\n//- cmd.go\npackage cli\ntype Command struct{}\nfunc (c *Command) Name() string { return \"\" }\n//- doc/man.go\npackage doc\nimport \"x.y/cli\"\nfunc Man(cmd *cli.Command) { cmd.Name() }",
    );
    assert_has(
        &project.ok(&["query", "callers of Command.Name"]),
        &["Used by (1):\n- doc/man.go:3 Man"],
    );
}

#[test]
fn a_test_is_not_given_to_every_file_of_a_common_name() {
    let project = Project::new(
        "//- a/index.ts\nlet a\n//- a/index.test.ts\nlet t\n//- b/index.ts\nlet b\n//- b/index.test.ts\nlet t",
    );
    assert_has(
        &project.ok(&["query", "tests for a/index.ts"]),
        &["(1):\n- a/index.test.ts"],
    );
}

#[test]
fn a_path_narrows_the_callers_before_they_are_counted_and_cut() {
    let project = Project::new(
        "//- pool.py\nclass Pool:\n    def drain(self): pass\n//- z/last.py\nimport pool\ndef f(it): it.drain()",
    );
    (0..40).for_each(|at| {
        project.write(
            &format!("a/m{at}.py"),
            "import pool\ndef f(it): it.drain()\n",
        )
    });
    assert_has(
        &project.ok(&["query", "callers of Pool.drain", "--path", "z"]),
        &["By name only (1):\n- z/last.py:2"],
    );
    assert_has(
        &project.ok(&["query", "who imports pool.py", "--path", "z"]),
        &["(1):\n- z/last.py"],
    );
}

#[test]
fn a_private_member_is_found_as_it_is_printed() {
    let project = Project::new("//- a.ts\nclass App {\n  #send() {}\n  run() { this.#send() }\n}");
    for name in ["App.#send", "#send", "App.send", "a.ts#App.#send"] {
        assert_has(&project.ok(&["read-page", name]), &["# a.ts#App.#send :2"]);
        assert_has(
            &project.ok(&["query", &format!("callers of {name}")]),
            &["Used by (1):\n- a.ts:3"],
        );
    }
}

#[test]
fn a_function_that_a_package_offers_under_its_modules_name_is_followed_and_so_is_the_module() {
    let project = Project::new(
        r#"
        //- app/__init__.py
        //- app/commands/__init__.py
        from app.commands.run import run
        //- app/commands/run.py
        def run(): pass
        //- app/main.py
        import subprocess
        from app import commands
        def main(): commands.run()
        def shell(): subprocess.run()
        //- Cargo.toml
        [package]
        name = "jobs"
        //- src/lib.rs
        mod task;
        fn both() { task::spawn(); task::spawn::prepare(); }
        //- src/task/mod.rs
        pub mod spawn;
        pub use self::spawn::spawn;
        //- src/task/spawn.rs
        pub fn spawn() {}
        pub fn prepare() {}
        "#,
    );
    let answer = project.ok(&["query", "callers of app/commands/run.py#run"]);
    assert!(
        answer.ends_with("Used by (1):\n- app/main.py:3 main"),
        "{answer}"
    );
    for name in ["src/task/spawn.rs#spawn", "prepare"] {
        assert_has(
            &project.ok(&["query", &format!("callers of {name}")]),
            &["Used by (1):\n- src/lib.rs:2 both"],
        );
    }
}

#[test]
fn a_files_one_instance_has_the_methods_of_its_type_unless_its_value_goes_on() {
    let project = Project::new(
        r#"
        //- libs.py
        class _Libs:
            def upgrade(self): pass
        libs = _Libs()
        other = _Libs().parent()
        ring = ring.Link()
        //- use.py
        from libs import libs, other, ring
        def sure(): libs.upgrade()
        def unsure(): other.upgrade(); ring.upgrade()
        //- store.ts
        class Store<T> { save() {} }
        export const store = new Store<number>()
        export const stores: Store[] = []
        //- page.ts
        import { store, stores } from './store'
        function sure() { store.save() }
        function unsure() { stores.save() }
        //- pool.go
        package pool
        type Pool struct{}
        func (p *Pool) Drain() {}
        var shared = &Pool{}
        func sure() { shared.Drain() }
        "#,
    );
    assert_has(
        &project.ok(&["query", "callers of _Libs.upgrade"]),
        &["Used by (1):\n- use.py:2 sure\nBy name only (1):\n- use.py:3"],
    );
    assert_has(
        &project.ok(&["query", "callers of Store.save"]),
        &["Used by (1):\n- page.ts:2 sure"],
    );
    assert_has(
        &project.ok(&["query", "callers of Pool.Drain"]),
        &["Used by (1):\n- pool.go:5 sure"],
    );
}

#[test]
fn an_import_that_is_not_understood_hides_no_caller() {
    let project = Project::new(
        "//- lib/api/users.ts\nexport function load() {}\n//- page.ts\nimport * as api from 'app/api'\napi.load()",
    );
    assert_has(
        &project.ok(&["query", "callers of load"]),
        &["By name only (1):\n- page.ts:2"],
    );
}

#[test]
fn a_test_is_named_after_a_symbol_only_with_its_words_side_by_side() {
    let project = Project::new(
        "//- a.py\ndef load_user(): pass\n//- tests/test_b.py\ndef test_user_load(): pass\ndef test_load_old_user(): pass",
    );
    let answer = project.ok(&["query", "tests for load_user"]);
    assert_has(&answer, &["test_user_load"]);
    assert_lacks(&answer, &["old"]);
}

#[test]
fn a_lock_file_that_holds_a_name_is_named_and_a_secret_one_is_not() {
    let project = Project::new(
        "//- a.go\npackage a\ntype action int\n//- go.sum\nfirst\nsecond\nonly_here action\n//- .env\nonly_here=action",
    );
    for question in [
        "occurrences of action",
        "occurrences of only_here",
        "what breaks if I change action",
    ] {
        let answer = project.ok(&["query", question]);
        assert_has(
            &answer,
            &["In files that are not read: go.sum:3 (a lock file)"],
        );
        assert_lacks(&answer, &["these are all", "nowhere", ".env"]);
    }
    project.write("node_modules/b/b.js", "let b");
    assert_has(
        &project.ok(&["query", "occurrences of absent"]),
        &["nowhere as whole words, installed packages aside"],
    );
}

#[test]
fn a_phrase_is_found_across_lines_and_cells() {
    let project =
        Project::new("//- raw/a.md\nWe ship\nin May.\n\n| Grand total | 57 |\nThey ship in May.");
    assert_has(
        &project.ok(&["query", "\"ship in May\""]),
        &["raw/a.md:1", "raw/a.md:5"],
    );
    assert_has(
        &project.ok(&["query", "\"Grand total 57\""]),
        &["raw/a.md:4"],
    );
}

#[test]
fn a_larger_budget_shows_every_caller_in_a_file() {
    let project = Project::new("");
    project.write(
        "a.py",
        (0..30).fold("def f(): 1\n".to_owned(), |text, at| {
            format!("{text}def g{at}(): f()\n")
        }),
    );
    assert_has(
        &project.ok(&["read-page", "a.py#f"]),
        &["and 24 more: query \"callers of f\""],
    );
    assert_has(
        &project.ok(&["query", "callers of f", "--budget", "1000"]),
        &["more (raise budget)"],
    );
    assert_has(
        &project.ok(&["query", "callers of f", "--budget", "3000"]),
        &["31 g29"],
    );
}

#[test]
fn a_variable_that_is_set_again_or_a_renamed_import_hides_no_caller() {
    let project = Project::new(
        "//- a.ts\nclass C { run() {} }\nclass D { run() {} }\nlet now = new C()\nfunction swap() { now = new D() }\nfunction go() { now.run() }\n//- lib/users.ts\nexport function load() {}\n//- page.ts\nimport * as api from 'backend'\napi.load()",
    );
    assert_has(
        &project.ok(&["query", "callers of D.run"]),
        &["Used by (1):\n- a.ts:5 go"],
    );
    assert_has(
        &project.ok(&["query", "callers of load"]),
        &["By name only (1):\n- page.ts:2"],
    );
}

#[test]
fn a_lifetime_uses_no_function() {
    let project = Project::new("//- a.rs\nfn run() {}\nstruct S<'run>(&'run str);");
    assert_has(&project.ok(&["query", "callers of run"]), &["None found"]);
}

#[test]
fn tests_are_found_for_an_option_that_only_they_define_and_for_a_name_with_another_ending() {
    let project = Project::new(
        "//- lib/decorate.js\nfunction add () {}\n//- test/decorator.test.js\napp({ trustProxy: () => 1 })\n//- test/host.test.js\napp({ trustProxy: true })",
    );
    assert_has(
        &project.ok(&["query", "tests for trustProxy"]),
        &["test/host.test.js:1"],
    );
    assert_has(
        &project.ok(&["query", "tests for lib/decorate.js"]),
        &["test/decorator.test.js"],
    );
}

#[test]
fn a_type_among_unnamed_results_is_used_and_a_test_may_drop_a_names_verb() {
    let project = Project::new(
        "//- a.go\npackage a\ntype T int\nfunc Multi() (T, error) {}\nfunc ValidateRequiredFlags() {}\n//- a_test.go\npackage a\nfunc TestRequiredFlags() {}",
    );
    assert_has(
        &project.ok(&["query", "callers of T"]),
        &["Used by (1):\n- a.go:3 Multi"],
    );
    assert_has(
        &project.ok(&["query", "tests for ValidateRequiredFlags"]),
        &["TestRequiredFlags"],
    );
}

/// In each fixture `Pool.drain` is called by `App.run`, `FastPool` extends `Pool`, and `Other` has
/// a `drain` too. Where the types of variables are not read, the caller is known by name only.
#[track_caller]
fn assert_relations(fixture: &str, caller: &str, subclass: &str, test_file: &str) {
    let project = Project::new(fixture);
    let callers = project.ok(&["query", "callers of Pool.drain"]);
    assert_has(&callers, &[&format!("{caller} App.run")]);
    assert_has(
        &project.ok(&["query", "callers of Pool.flush"]),
        &["Used by (1):", "Pool.drain"],
    );
    assert_has(
        &project.ok(&["query", "how does App.run reach Pool.flush"]),
        &["App.run calls Pool.drain", "Pool.drain calls Pool.flush"],
    );
    assert_has(&project.ok(&["query", "subclasses of Pool"]), &[subclass]);
    assert_has(&project.ok(&["query", "tests for Pool"]), &[test_file]);
}

#[test]
fn relations_are_found_in_csharp() {
    let fixture = r#"
        //- src/Pool.cs
        namespace Shop.Data;
        public class Pool {
            public void drain() { flush(); }
            void flush() {}
        }
        public class Other { public void drain() {} }
        //- src/App.cs
        using Shop.Data;
        namespace Shop;
        class App {
            void run(Pool pool) { pool.drain(); }
        }
        class FastPool : Pool {}
        //- tests/PoolTests.cs
        using Shop.Data;
        class PoolTests { [Fact] void Opens() { new Pool(); } }
    "#;
    assert_relations(
        fixture,
        "Used by (1):\n- src/App.cs:4",
        "src/App.cs#FastPool :6",
        "tests/PoolTests.cs",
    );
}

#[test]
fn relations_are_found_in_kotlin() {
    let fixture = r#"
        //- src/data/Pool.kt
        package shop.data
        open class Pool {
            fun drain() { flush() }
            fun flush() {}
        }
        class Other {
            fun drain() {}
        }
        //- src/App.kt
        package shop
        import shop.data.Pool
        class App {
            fun run(pool: Pool) { pool.drain() }
        }
        class FastPool : Pool()
        //- test/PoolTest.kt
        import shop.data.Pool
        class PoolTest {
            @Test fun opens() { Pool() }
        }
    "#;
    assert_relations(
        fixture,
        "Used by (1):\n- src/App.kt:4",
        "src/App.kt#FastPool :6",
        "test/PoolTest.kt",
    );
}

#[test]
fn relations_are_found_in_swift() {
    let fixture = r#"
        //- Sources/Pool.swift
        class Pool {
            func drain() { flush() }
            func flush() {}
        }
        class Other {
            func drain() {}
        }
        //- Sources/App.swift
        class App {
            func run(pool: Pool) { pool.drain() }
        }
        class FastPool: Pool {}
        //- Tests/PoolTests.swift
        class PoolTests: XCTestCase {
            func testOpens() { _ = Pool() }
        }
    "#;
    assert_relations(
        fixture,
        "Used by (1):\n- Sources/App.swift:2",
        "Sources/App.swift#FastPool :4",
        "Tests/PoolTests.swift",
    );
}

#[test]
fn relations_are_found_in_ruby() {
    let fixture = r#"
        //- lib/pool.rb
        class Pool
          def drain
            flush()
          end
          def flush; end
        end
        class Other
          def drain; end
        end
        //- lib/app.rb
        require_relative "pool"
        class App
          def run
            pool = Pool.new(4)
            pool.drain
          end
        end
        class FastPool < Pool; end
        //- spec/pool_spec.rb
        require_relative "../lib/pool"
        describe(Pool) { Pool.new }
    "#;
    assert_relations(
        fixture,
        "Used by (1):\n- lib/app.rb:5",
        "lib/app.rb#FastPool :8",
        "spec/pool_spec.rb",
    );
}

#[test]
fn relations_are_found_in_php() {
    let fixture = r#"
        //- src/Data/Pool.php
        <?php
        namespace Shop\Data;
        class Pool {
            function drain() { $this->flush(); }
            function flush() {}
        }
        class Other { function drain() {} }
        //- src/App.php
        <?php
        namespace Shop;
        use Shop\Data\Pool;
        class App {
            function run(Pool $pool) { $pool->drain(); }
        }
        class FastPool extends Pool {}
        //- tests/PoolTest.php
        <?php
        use Shop\Data\Pool;
        class PoolTest { function testOpens() { new Pool(); } }
    "#;
    assert_relations(
        fixture,
        "Used by (1):\n- src/App.php:5",
        "src/App.php#FastPool :7",
        "tests/PoolTest.php",
    );
}

const VIEWS: &str = r#"
    //- app/story.rb
    class Story
      def is_gone?
        true
      end
      def age_label
        1
      end
      def show
        is_gone?
      end
    end
    //- app/stories.rb
    class Stories
      # age_label is slow.
      sorts_by :age_label
    end
    //- app/story.html.erb
    <%= story.age_label %>
"#;

#[test]
fn callers_include_the_templates_and_symbols_that_have_the_name() {
    let text = Project::new(VIEWS).ok(&["query", "callers of age_label"]);
    assert_has(&text, &["- app/story.html.erb:1", "app/stories.rb:3"]);
    assert_lacks(&text, &["None found", "stories.rb:2"]);
}

#[test]
fn a_question_mark_may_end_the_name_and_a_missing_name_is_said() {
    let project = Project::new(VIEWS);
    let text = project.ok(&["query", "callers of Story.is_gone?"]);
    assert_has(&text, &["Story.show"]);
    let text = project.ok(&["query", "callers of Story.age_path"]);
    assert_has(&text, &["no definition or file is named Story.age_path"]);
}

#[test]
fn many_classes_of_one_name_that_inherit_from_each_other_are_resolved() {
    let project = Project::new("//- store.py\ndef save(): ...\ndef load(): ...");
    let mut code = "from store import load\n".to_owned();
    for number in 0..40 {
        code += &format!(
            "def case_{number}():\n    class Left(Right): ...\n    class Right(Left): ...\n    Left.save(load())\n"
        );
    }
    project.write("cases.py", code);
    assert_has(&project.ok(&["query", "callers of load"]), &["case_0"]);
    assert_has(&project.ok(&["read-page", "store.py"]), &["cases.py"]);
}
