//! Manifests that a few regular expressions can read.

use super::{EntryKind, File, Manifest, Purpose, all_captures, first_capture, is_test_task};

/// The usual targets of a Makefile, each after its purpose.
const TARGETS: [(Purpose, &str); 4] = [
    (Purpose::Test, "test"),
    (Purpose::Build, "build"),
    (Purpose::Build, "all"),
    (Purpose::Lint, "lint"),
];

pub fn go(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r"(?m)^module (\S+)", file.text),
        dependencies: all_captures(r"(?m)^(?:require)?\s+(\S+) v\S+$", file.text),
        ..Manifest::default()
    };
    manifest.add_command(Purpose::Test, "go test ./...");
    manifest.add_command(Purpose::Build, "go build ./...");
    Some(manifest)
}

pub fn gem(file: &File) -> Option<Manifest> {
    let field = |key: &str| first_capture(&format!(r#"\.{key}\s*=\s*["']([^"']+)"#), file.text);
    let mut manifest = Manifest {
        name: field("name")
            .or_else(|| first_capture(r#"Specification\.new[ (]+["']([^"']+)"#, file.text)),
        description: field("summary"),
        dependencies: all_captures(r#"add_(?:runtime_)?dependency[ (]+["']([^"']+)"#, file.text),
        ..gemfile(file)?
    };
    if let Some(name) = &manifest.name {
        let files = [name.clone(), name.replace('-', "/")].map(|path| format!("lib/{path}.rb"));
        manifest.add_entry_point(EntryKind::Library, files.to_vec());
    }
    Some(manifest)
}

pub fn gemfile(file: &File) -> Option<Manifest> {
    let folder = file.folder;
    let mut manifest = Manifest::default();
    if folder.has(".rspec") {
        manifest.add_test_from(".rspec", "bundle exec rspec");
    } else if folder.has("spec/spec_helper.rb") {
        manifest.add_test_from("spec/spec_helper.rb", "bundle exec rspec");
    } else if folder.has("bin/rails") {
        manifest.add_test_from("bin/rails", "bin/rails test");
    } else if folder.mentions("Rakefile", "TestTask") || folder.mentions("Rakefile", "task :test") {
        manifest.add_test_from("Rakefile", "bundle exec rake test");
    }
    manifest.add_entry_point(EntryKind::WebApp, vec!["config.ru".to_owned()]);
    Some(manifest)
}

pub fn maven(file: &File) -> Option<Manifest> {
    // The parent, the dependencies and the plugins have an `artifactId` too.
    let after_parent = file.text.rsplit("</parent>").next()?;
    let before_dependencies = after_parent.split("<dependenc").next()?;
    let own_fields = before_dependencies.split("<build>").next()?;
    let field = |tag: &str| first_capture(&format!("<{tag}>([^<]+)<"), own_fields);
    let is_workspace = file.text.contains("<modules>");
    let mut manifest = Manifest {
        name: field("artifactId"),
        description: field("description"),
        is_workspace,
        is_private: is_workspace,
        ..Manifest::default()
    };
    let maven = wrapper_or(file, "mvnw", "mvn");
    manifest.add_command(Purpose::Test, format!("{maven} test"));
    manifest.add_command(Purpose::Build, format!("{maven} package"));
    Some(manifest)
}

pub fn gradle(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r#"rootProject\.name\s*=\s*["']([^"']+)"#, file.text),
        is_workspace: true,
        ..Manifest::default()
    };
    let gradle = wrapper_or(file, "gradlew", "gradle");
    manifest.add_command(Purpose::Test, format!("{gradle} check"));
    manifest.add_command(Purpose::Build, format!("{gradle} build"));
    Some(manifest)
}

/// The project's own wrapper script if it has one, or else the installed program.
fn wrapper_or(file: &File, wrapper: &str, program: &str) -> String {
    if file.folder.has(wrapper) {
        format!("./{wrapper}")
    } else {
        program.to_owned()
    }
}

pub fn swift(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r#"name:\s*"([^"]+)""#, file.text),
        ..Manifest::default()
    };
    if file.text.contains(".testTarget") {
        manifest.add_command(Purpose::Test, "swift test");
    }
    manifest.add_command(Purpose::Build, "swift build");
    Some(manifest)
}

/// The commands name the file, since `dotnet` refuses to choose between two in one folder.
pub fn dotnet_solution(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest {
        is_workspace: true,
        ..Manifest::default()
    };
    let argument = super::shell_word(file.name);
    manifest.add_command(Purpose::Test, format!("dotnet test {argument}"));
    manifest.add_command(Purpose::Build, format!("dotnet build {argument}"));
    Some(manifest)
}

pub fn dotnet_project(file: &File) -> Option<Manifest> {
    // Such a project only lists others.
    if file.text.contains("Microsoft.Build.Traversal") {
        return None;
    }
    let declared_name = first_capture("<(?:AssemblyName|PackageId)>([^<$]+)<", file.text);
    let file_stem = file.name.trim_end_matches(".csproj");
    let mut manifest = Manifest {
        name: declared_name.or(Some(file_stem.to_owned())),
        description: first_capture("<Description>([^<]+)<", file.text),
        ..Manifest::default()
    };
    let signs_of_tests = ["Microsoft.NET.Test.Sdk", "MSTest", "xunit", "NUnit"];
    if signs_of_tests.iter().any(|sign| file.text.contains(sign)) {
        manifest.add_command(Purpose::Test, "dotnet test");
    }
    manifest.add_command(Purpose::Build, "dotnet build");
    manifest.add_entry_point(EntryKind::Program, vec!["Program.cs".to_owned()]);
    Some(manifest)
}

pub fn cmake(file: &File) -> Option<Manifest> {
    let mut manifest = Manifest {
        name: first_capture(r"(?im)^project\s*\(\s*([\w-]+)", file.text),
        is_workspace: true,
        ..Manifest::default()
    };
    // One without `project` is a part of the one above it, and cannot be built alone.
    if !file.text.to_lowercase().contains("project") {
        return None;
    }
    manifest.add_command(Purpose::Build, "cmake -B build && cmake --build build");
    let signs_of_tests = ["enable_testing", "CTest", "add_test"];
    if signs_of_tests.iter().any(|sign| file.text.contains(sign)) {
        manifest.add_command(Purpose::Test, "ctest --test-dir build");
    }
    if let Some(name) = &manifest.name {
        let short = name.trim_start_matches("lib");
        let headers = vec![
            format!("include/{name}.h"),
            format!("include/{short}.h"),
            format!("include/{short}/{short}.h"),
            format!("include/{short}/{short}.hpp"),
        ];
        manifest.add_entry_point(EntryKind::Library, headers);
    }
    Some(manifest)
}

pub fn make(file: &File) -> Option<Manifest> {
    let targets = all_captures(r"(?m)^([a-z][\w-]*) *:(?:[^=]|$)", file.text);
    let mut manifest = tasks("make", &targets);
    // By GNU's convention `check` runs the tests. Beside a `test`, it is usually a linter.
    let has_target = |name: &str| targets.iter().any(|target| target == name);
    if has_target("check") && !targets.iter().any(|target| is_test_task(target)) {
        manifest.add_command(Purpose::Test, "make check");
    }
    Some(manifest)
}

pub fn just(file: &File) -> Option<Manifest> {
    // A recipe may take arguments, if none is required: `test *args:`.
    let recipes = all_captures(r"(?m)^@?([a-z][\w-]*)(?: \*\w+)? *:(?:[^=]|$)", file.text);
    Some(tasks("just", &recipes))
}

fn tasks(runner: &str, names: &[String]) -> Manifest {
    let mut manifest = Manifest {
        is_workspace: true,
        ..Manifest::default()
    };
    for (purpose, usual) in TARGETS {
        if names.iter().any(|name| name == usual) {
            manifest.add_command(purpose, format!("{runner} {usual}"));
        }
    }
    for name in names.iter().filter(|name| is_test_task(name)) {
        manifest.add_command(Purpose::Test, format!("{runner} {name}"));
    }
    manifest
}
