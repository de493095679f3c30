//! Makes up small projects in Python and TypeScript, and edits to them.
//!
//! Invariant: any edit can be applied to any project. Files and functions are named by small numbers, so a call or an
//! import often finds its target, and sometimes dangles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// The module with the number 3 is the file `m3`, with the class `C3`, and functions such as `f3_0`.
const MODULES: usize = 8;
const FUNCTIONS_PER_MODULE: usize = 3;

#[derive(Debug, Clone)]
pub struct Sample {
    modules: BTreeMap<usize, Module>,
}

#[derive(Debug, Clone)]
pub struct Module {
    folder: &'static str,
    /// The modules whose class and functions it imports.
    imports: BTreeSet<usize>,
    /// Whether its class extends that of its first import.
    has_base: bool,
    /// The body of each function, by the function's number. The class has a method of each number too.
    functions: BTreeMap<usize, Vec<Statement>>,
}

#[derive(Debug, Clone)]
pub struct Statement {
    form: Form,
    /// It picks among the module itself and its imports.
    module: Index,
    function: usize,
}

#[derive(Debug, Clone, Copy)]
enum Form {
    CallFunction,
    /// A call of a method on a new instance of a class.
    CallMethod,
    /// A call of a method on a parameter of unknown type, which gives candidates or an unresolved call.
    CallOnUnknown,
    /// A comment, which only moves the lines below it.
    Comment,
}

#[derive(Debug, Clone)]
pub struct Edit {
    /// These pick the module, and the function in it, that the change applies to.
    module: Index,
    function: Index,
    change: Change,
}

#[derive(Debug, Clone)]
enum Change {
    InsertStatement(Statement),
    /// Most often this changes the target of a call.
    ReplaceStatement(Statement),
    RemoveStatement,
    AddOrRemoveFunction(usize),
    AddOrRemoveImport(usize),
    AddOrReplaceFile(usize, Module),
    RemoveFile,
    MoveFile(&'static str),
}

pub fn sample(folders: &'static [&'static str]) -> impl Strategy<Value = Sample> {
    btree_map(0..MODULES, module(folders), 6..MODULES).prop_map(|modules| Sample { modules })
}

pub fn edit(folders: &'static [&'static str]) -> impl Strategy<Value = Edit> {
    let change = prop_oneof![
        5 => statement().prop_map(Change::InsertStatement),
        6 => statement().prop_map(Change::ReplaceStatement),
        2 => Just(Change::RemoveStatement),
        2 => (0..FUNCTIONS_PER_MODULE).prop_map(Change::AddOrRemoveFunction),
        2 => (0..MODULES).prop_map(Change::AddOrRemoveImport),
        1 => (0..MODULES, module(folders)).prop_map(|(number, module)| Change::AddOrReplaceFile(number, module)),
        1 => Just(Change::RemoveFile),
        1 => select(folders).prop_map(Change::MoveFile),
    ];
    (any::<Index>(), any::<Index>(), change).prop_map(|(module, function, change)| Edit { module, function, change })
}

fn module(folders: &'static [&'static str]) -> impl Strategy<Value = Module> {
    let imports = btree_set(0..MODULES, 2..5);
    let functions = btree_map(0..FUNCTIONS_PER_MODULE, vec(statement(), 1..4), 2..=FUNCTIONS_PER_MODULE);
    (select(folders), imports, any::<bool>(), functions).prop_map(|(folder, imports, has_base, functions)| Module {
        folder,
        imports,
        has_base,
        functions,
    })
}

fn statement() -> impl Strategy<Value = Statement> {
    let form = prop_oneof![
        4 => Just(Form::CallFunction),
        3 => Just(Form::CallMethod),
        2 => Just(Form::CallOnUnknown),
        1 => Just(Form::Comment),
    ];
    (form, any::<Index>(), 0..FUNCTIONS_PER_MODULE).prop_map(|(form, module, function)| Statement {
        form,
        module,
        function,
    })
}

impl Sample {
    pub fn apply(&mut self, edit: &Edit) {
        let number = pick_key(&self.modules, edit.module);
        let is_last_module = self.modules.len() == 1;
        let module = self.modules.get_mut(&number).expect("it was picked");
        let function = pick_key(&module.functions, edit.function);
        let body = module.functions.get_mut(&function).expect("it was picked");
        match edit.change.clone() {
            Change::InsertStatement(statement) => body.insert(0, statement),
            Change::ReplaceStatement(statement) => {
                body.pop();
                body.push(statement);
            }
            Change::RemoveStatement => _ = body.pop(),
            Change::AddOrRemoveFunction(function) => {
                if module.functions.remove(&function).is_none() || module.functions.is_empty() {
                    module.functions.insert(function, Vec::new());
                }
            }
            Change::AddOrRemoveImport(imported) => {
                if !module.imports.remove(&imported) {
                    module.imports.insert(imported);
                }
            }
            Change::AddOrReplaceFile(number, module) => _ = self.modules.insert(number, module),
            Change::RemoveFile if is_last_module => {}
            Change::RemoveFile => _ = self.modules.remove(&number),
            Change::MoveFile(folder) => module.folder = folder,
        }
    }

    /// Makes `root` hold the project, and nothing else.
    pub fn write(&self, root: &Path) -> io::Result<()> {
        if root.exists() {
            fs::remove_dir_all(root)?;
        }
        for (&number, module) in &self.modules {
            let source = Source { sample: self, number, module };
            let folder = root.join(module.folder);
            fs::create_dir_all(&folder)?;
            if is_python(number) {
                fs::write(folder.join(format!("m{number}.py")), source.python())?;
            } else {
                fs::write(folder.join(format!("m{number}.ts")), source.typescript())?;
            }
        }
        Ok(())
    }
}

fn pick_key<T>(map: &BTreeMap<usize, T>, pick: Index) -> usize {
    *map.keys().nth(pick.index(map.len())).expect("the map is never empty")
}

fn is_python(module: usize) -> bool {
    module.is_multiple_of(2)
}

/// Writes the text of one module.
struct Source<'a> {
    sample: &'a Sample,
    number: usize,
    module: &'a Module,
}

impl Source<'_> {
    fn python(&self) -> String {
        let mut text = String::new();
        for imported in self.imports() {
            // Python cannot spell most of the folders. A sibling is found, and so is a module at the top.
            let dot = if self.folder_of(imported) == self.module.folder { "." } else { "" };
            text += &format!("from {dot}m{imported} import {}\n", exported_names(imported));
        }
        let base = self.base().map_or(String::new(), |base| format!("(C{base})"));
        text += &format!("class C{}{base}:\n", self.number);
        for function in self.module.functions.keys() {
            text += &format!("    def run{function}(self):\n        f{}_{function}(self)\n", self.number);
        }
        for (function, body) in &self.module.functions {
            text += &format!("def f{}_{function}(x):\n", self.number);
            for statement in body {
                text += &format!("    {}\n", self.statement(statement, "", "#"));
            }
            text += "    pass\n";
        }
        text
    }

    fn typescript(&self) -> String {
        let mut text = String::new();
        let to_root = "../".repeat(self.module.folder.matches('/').count());
        for imported in self.imports() {
            let path = format!("./{to_root}{}m{imported}", self.folder_of(imported));
            text += &format!("import {{ {} }} from '{path}';\n", exported_names(imported));
        }
        let base = self.base().map_or(String::new(), |base| format!(" extends C{base}"));
        text += &format!("export class C{}{base} {{\n", self.number);
        for function in self.module.functions.keys() {
            text += &format!("  run{function}() {{ f{}_{function}(this); }}\n", self.number);
        }
        text += "}\n";
        for (function, body) in &self.module.functions {
            text += &format!("export function f{}_{function}(x) {{\n", self.number);
            for statement in body {
                text += &format!("  {};\n", self.statement(statement, "new ", "//"));
            }
            text += "}\n";
        }
        text
    }

    /// `new` and `comment` are how the language starts a construction and a comment.
    fn statement(&self, statement: &Statement, new: &str, comment: &str) -> String {
        let mut visible = self.imports();
        visible.push(self.number);
        let module = statement.module.get(&visible);
        let function = statement.function;
        match statement.form {
            Form::CallFunction => format!("f{module}_{function}(x)"),
            Form::CallMethod => format!("{new}C{module}().run{function}()"),
            Form::CallOnUnknown => format!("x.run{function}()"),
            Form::Comment => format!("{comment} note {function}"),
        }
    }

    /// A module imports only others of its own language, so a number of the other stands for its neighbour.
    fn imports(&self) -> Vec<usize> {
        let in_same_language = self.module.imports.iter().map(|imported| imported / 2 * 2 + self.number % 2);
        let others: BTreeSet<usize> = in_same_language.filter(|&imported| imported != self.number).collect();
        others.into_iter().collect()
    }

    fn base(&self) -> Option<usize> {
        if self.module.has_base { self.imports().first().copied() } else { None }
    }

    /// An import of a module that does not exist looks for it at the top.
    fn folder_of(&self, module: usize) -> &'static str {
        self.sample.modules.get(&module).map_or("", |module| module.folder)
    }
}

/// The names that a module can have, whether or not it has them all.
fn exported_names(module: usize) -> String {
    let functions = (0..FUNCTIONS_PER_MODULE).map(|function| format!(", f{module}_{function}"));
    format!("C{module}{}", functions.collect::<String>())
}
