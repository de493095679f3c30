#!/usr/bin/env node
// Writes the gold for score.py from what the TypeScript compiler makes of a project. It runs none of the project's code.
//
//     NODE_PATH=TOOLS/node_modules node typescript_gold.cjs PROJECT OUT/NAME
//
// A call is required if its callee is a function of the project by name, through a destructuring, or through a member
// of a type that just one object literal implements. A call of a constant, or through a member that several literals
// implement, is optional.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const [project, output] = process.argv.slice(2).map((argument) => path.resolve(argument));
const settings = ts.readConfigFile(path.join(project, "tsconfig.json"), ts.sys.readFile).config;
const { fileNames, options } = ts.parseJsonConfigFileContent(settings, ts.sys, project);
const program = ts.createProgram(fileNames, options);
const checker = program.getTypeChecker();
const pathOf = (node) => path.relative(project, node.getSourceFile().fileName);
const isOwn = (node) => !pathOf(node).startsWith("..") && !pathOf(node).includes("node_modules");
const lineAt = (node, offset) => node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;
const lineOf = (node) => lineAt(node, (node.name ?? node).getStart());
const files = program.getSourceFiles().filter((file) => isOwn(file) && /\.tsx?$/.test(file.fileName));

function forEachNode(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => forEachNode(child, visit));
}

function isFunction(value) {
  while (value && (ts.isParenthesizedExpression(value) || ts.isAsExpression(value))) value = value.expression;
  return value !== undefined && (ts.isArrowFunction(value) || ts.isFunctionExpression(value));
}

/** The kind of definition that a node is, if it is one. */
function kindOf(node) {
  if (ts.isClassDeclaration(node)) return "class";
  if (ts.isConstructorDeclaration(node)) return "constructor";
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return "function";
  const isVariable = ts.isVariableDeclaration(node) && ts.isIdentifier(node.name);
  if (!isVariable && !ts.isPropertyAssignment(node) && !ts.isPropertyDeclaration(node)) return undefined;
  if (isFunction(node.initializer)) return "function";
  return isVariable && ts.isSourceFile(node.parent.parent.parent) ? "variable" : undefined;
}

const definitions = [["path", "start", "end", "line", "name", "kind"]];
/** For each member of a type, the functions that object literals give for it. */
const implementations = new Map();

function define(node) {
  const kind = kindOf(node);
  if (!kind) return;
  const whole = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  const name = node.name?.getText() ?? (kind === "constructor" ? kind : "default");
  const lines = [lineAt(node, whole.getStart(undefined, true)), lineAt(node, whole.getEnd()), lineOf(node)];
  definitions.push([pathOf(node), ...lines, name.replace(/\s/g, ""), kind]);
  if (!ts.isObjectLiteralExpression(node.parent)) return;
  const wanted = checker.getContextualType(node.parent)?.getNonNullableType();
  for (const member of wanted?.getProperty(name)?.declarations ?? []) {
    if (member !== node) implementations.set(member, [...(implementations.get(member) ?? []), node]);
  }
}

/** The declarations that a name leads to, through imports and destructuring. */
function declarationsOf(name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const element = symbol?.valueDeclaration;
  if (element && ts.isBindingElement(element) && ts.isObjectBindingPattern(element.parent)) {
    const key = (element.propertyName ?? element.name).getText();
    symbol = checker.getTypeAtLocation(element.parent).getProperty(key) ?? symbol;
  }
  const shorthand = symbol?.declarations?.find(ts.isShorthandPropertyAssignment);
  return (shorthand ? checker.getShorthandAssignmentValueSymbol(shorthand) : symbol)?.declarations ?? [];
}

const calls = [["path", "line", "name", "dst_path", "dst_line", "role"]];

function readCall(call) {
  const callee = ts.isJsxOpeningLikeElement(call) ? call.tagName : call.expression;
  const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
  if (!ts.isIdentifier(name)) return;
  const site = [pathOf(call), lineOf(name), name.text];
  const add = (target, role) => calls.push([...site, pathOf(target), lineOf(target), role]);
  const named = declarationsOf(name).filter(isOwn);
  const signature = checker.getResolvedSignature(call)?.declaration;
  const behind = signature?.parent && isOwn(signature) ? [signature, signature.parent] : [];
  const given = [...new Set([...named, ...behind].flatMap((member) => implementations.get(member) ?? []))];
  const direct = named.filter((target) => kindOf(target) && kindOf(target) !== "variable");
  const required = direct.length > 0 ? direct.slice(-1) : given.length === 1 ? given : [];
  required.forEach((target) => add(target, "call"));
  const optional = new Set([...named, ...behind, ...given].filter((target) => kindOf(target) && !required.includes(target)));
  optional.forEach((target) => add(target, "optional"));
  if (required.length + optional.size === 0) calls.push([...site, signature ? "-" : "?", 0, "call"]);
}

for (const file of files) {
  definitions.push([pathOf(file), 1, lineAt(file, file.getEnd()), 0, "-", "file"]);
  forEachNode(file, define);
}
for (const file of files) {
  forEachNode(file, (node) => {
    if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isJsxOpeningLikeElement(node)) readCall(node);
  });
}
const write = (ending, rows) => fs.writeFileSync(output + ending, rows.map((row) => row.join("\t") + "\n").join(""));
write(".defs.tsv", definitions);
write(".calls.tsv", calls);
