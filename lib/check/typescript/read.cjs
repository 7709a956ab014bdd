// Prints the type errors and the syntax tree of the project in the current folder, as the JSON that load.go decodes.
// It decides nothing. process.argv[2] is a Request.
'use strict';
const path = require('node:path');
const { createRequire } = require('node:module');

const request = JSON.parse(process.argv[2]);
const root = process.cwd();
const own = createRequire(path.join(root, 'package.json'));
const relative = (file) => path.relative(root, file).split(path.sep).join('/');
const isTest = (name) => /\.(test|spec)\.|(^|\/)__(tests|mocks)__\//.test(name);

// TypeScript 7 has no JavaScript API, and pnpm hides a dependency's own copy. Then lua-cli's serves.
function loadCompiler() {
  for (const load of [() => own('typescript'), () => createRequire(own.resolve('lua-cli'))('typescript')]) {
    try {
      const compiler = load();
      if (compiler.createProgram) return compiler;
    } catch {}
  }
  process.exit(request.exitNotInstalled);
}

const ts = loadCompiler();
const kinds = new Map(
  Object.entries(ts.SyntaxKind)
    .filter(([name, kind]) => typeof kind === 'number' && !/^(First|Last)/.test(name))
    .map(([name, kind]) => [kind, name]),
);
const out = { files: [], nodes: [], diagnostics: [] };
const indexes = new Map();

const sdkTypes = own.resolve('lua-cli').replace(/\.js$/, '.d.ts');
const globalsFile = path.join(root, 'lua-builder-globals.d.ts'); // is never written

// The platform supplies its APIs as globals, so code that forgets the import runs, and is checked like any other.
function declareGlobals() {
  const types = ts.sys.readFile(sdkTypes) ?? '';
  return request.globals
    .filter((name) => new RegExp(`declare (const|function) ${name}\\b`).test(types))
    .map((name) => `declare const ${name}: typeof import('lua-cli').${name};`)
    .join('\n');
}

function createProgram(names, options) {
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors; // comments are most of the SDK's types
  const { readFile } = host;
  host.readFile = (name) => (path.resolve(name) === globalsFile ? declareGlobals() : readFile(name));
  return ts.createProgram(names, options, host);
}

function ownFiles(program) {
  return program.getSourceFiles().filter((file) => {
    const name = relative(file.fileName);
    return !file.isDeclarationFile && !/(^|\/)node_modules\/|\.json$/.test(name) && !isTest(name);
  });
}

const isWrapper = (node) =>
  ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isNonNullExpression(node) ||
  ts.isTypeAssertionExpression(node) || ts.isSatisfiesExpression?.(node) ||
  (ts.isJsxExpression(node) && node.expression);

const isCode = (node) =>
  ts.isExpressionWithTypeArguments(node) ||
  !(ts.isTypeNode(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isModifier(node) ||
    ts.isJsxText(node) || (node.kind >= ts.SyntaxKind.FirstPunctuation && node.kind <= ts.SyntaxKind.LastPunctuation));

function textOf(node) {
  if (ts.isBinaryExpression(node)) return ts.tokenToString(node.operatorToken.kind);
  if (node.operator !== undefined) return ts.tokenToString(node.operator);
  if (ts.isClassLike(node) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract) return 'abstract';
  if (ts.isHeritageClause(node)) return ts.tokenToString(node.token);
  if (ts.isBindingElement(node) && node.dotDotDotToken) return '...';
  return ts.isSourceFile(node) ? undefined : node.text;
}

// The walk keeps its own stack, since a long chain of calls or sums nests deeply.
function addFile(source) {
  const starts = source.getLineStarts();
  const lines = starts.map((start, i) => source.text.slice(start, starts[i + 1]).trimEnd());
  out.files.push({ path: relative(source.fileName), lines });
  for (const stack = [[source, '', -1]]; stack.length > 0; ) {
    let [node, field, parent] = stack.pop();
    while (isWrapper(node)) node = node.expression;
    const index = out.nodes.length;
    const line = source.getLineAndCharacterOfPosition(node.getStart(source)).line + 1;
    indexes.set(node, index);
    out.nodes.push({ kind: kinds.get(node.kind), field, parent, line, text: textOf(node) });

    const children = [];
    const add = (slot, members) => {
      const name = Object.keys(node).find((key) => node[key] === slot && !/Container$|Indicator$/.test(key));
      for (const child of members.filter(isCode)) children.push([child, name, index]);
    };
    ts.forEachChild(node, (child) => add(child, [child]), (list) => add(list, list));
    while (children.length > 0) stack.push(children.pop());
  }
}

function linkName(checker, node, entry) {
  const shorthand = ts.isShorthandPropertyAssignment(node.parent) && node.parent.name === node;
  if (!shorthand && !ts.isPropertyAccessExpression(node.parent) && /^(name|propertyName)$/.test(entry.field)) return;
  const symbol = shorthand ? checker.getShorthandAssignmentValueSymbol(node.parent) : checker.getSymbolAtLocation(node);
  const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
  const declarations = (isAlias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? [];
  entry.decl = indexes.get(declarations.findLast((declaration) => indexes.has(declaration)));

  const binding = isAlias && entry.decl === undefined && symbol.declarations?.[0];
  const statement = binding && ts.findAncestor(binding, ts.isImportDeclaration);
  if (!statement) return;
  entry.module = statement.moduleSpecifier.text;
  if (ts.isImportSpecifier(binding)) entry.export = (binding.propertyName ?? binding.name).text;
  else entry.export = ts.isNamespaceImport(binding) ? '*' : 'default';
}

function linkMember(checker, node, entry) {
  const type = checker.getNonNullableType(checker.getTypeAtLocation(node.expression));
  if (!type.symbol?.declarations?.[0]?.getSourceFile().isDeclarationFile) return;
  entry.owner = type.symbol.name;
  entry.undeclared = !checker.getPropertyOfType(type, node.name.text) || undefined;
}

function addProgram(program, sources) {
  const first = out.nodes.length;
  sources.forEach(addFile);
  const checker = program.getTypeChecker();
  for (const [node, index] of indexes) {
    if (index < first) continue;
    if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) linkName(checker, node, out.nodes[index]);
    if (ts.isPropertyAccessExpression(node)) linkMember(checker, node, out.nodes[index]);
  }
}

// nodesAt returns the nodes that hold a position, from the innermost outwards.
function nodesAt(file, position) {
  const nodes = [];
  const holder = (child) => (child.pos <= position && position < child.end ? child : undefined);
  for (let node = file; node; node = ts.forEachChild(node, holder)) nodes.push(node);
  return nodes.reverse();
}

const isType = (node) =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) || ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node);

function isInPartOfUnion(name) {
  if (!name.parent || !ts.isPropertyAccessExpression(name.parent) || name.parent.name !== name) return false;
  const type = typed.getTypeChecker().getTypeAtLocation(name.parent.expression);
  return type.isUnion() && type.types.some((part) => part.getProperty(name.text));
}

function addDiagnostic({ file, start, code, messageText }) {
  const holders = nodesAt(file, start);
  const statement = file.statements.find((candidate) => start < candidate.end);
  out.diagnostics.push({
    node: indexes.get(statement) ?? indexes.get(file),
    line: file.getLineAndCharacterOfPosition(start).line + 1,
    code,
    inType: holders.some(isType),
    inPartOfUnion: isInPartOfUnion(holders[0]),
    message: ts.flattenDiagnosticMessageText(messageText, '\n'),
  });
}

// asItRuns adds what works on the platform whatever tsconfig.json says: an Error's cause, and lua-cli/skill, which
// the compile takes for lua-cli.
function asItRuns(options) {
  options.paths = { ...options.paths, 'lua-cli/skill': [sdkTypes] };
  if (!options.noLib && ts.libs?.includes('es2022.error')) {
    options.lib = [...(options.lib ?? [ts.getDefaultLibFileName(options)]), 'lib.es2022.error.d.ts'];
  }
  return options;
}

function fail(message) {
  console.error(message);
  process.exit(request.exitRefused);
}

const config = ts.getParsedCommandLineOfConfigFile(path.join(root, 'tsconfig.json'), { noEmit: true }, {
  ...ts.sys,
  onUnRecoverableConfigFileDiagnostic: () => fail('tsconfig.json is missing or cannot be read'),
});
const entries = request.entries.map((name) => path.join(root, name)).filter(ts.sys.fileExists);
const names = [...config.fileNames.filter((name) => !isTest(relative(name))), ...entries, globalsFile];
const typed = createProgram(names, asItRuns(config.options));
const sources = ownFiles(typed);

const untypedNames = ts.sys
  .readDirectory(root, ['.ts', '.tsx', '.js', '.jsx'], ['**/node_modules', '**/dist', '**/public'], request.untyped)
  .filter((name) => !typed.getSourceFile(name));
const untypedOptions = { allowJs: true, noLib: true, noResolve: true, types: [], jsx: ts.JsxEmit.Preserve };
const untyped = untypedNames.length > 0 && createProgram(untypedNames, untypedOptions);
const untypedSources = untyped ? ownFiles(untyped) : [];

if ([...sources, ...untypedSources].reduce((sum, file) => sum + file.text.length, 0) > request.maxSource) {
  fail(`the sources are larger than the limit of ${request.maxSource >> 20} MB`);
}
const diagnostics = sources.flatMap((file) => {
  const syntactic = typed.getSyntacticDiagnostics(file);
  return syntactic.length > 0 ? syntactic : typed.getSemanticDiagnostics(file);
});
addProgram(typed, sources);
if (untyped) addProgram(untyped, untypedSources);
diagnostics.filter((d) => d.file && indexes.has(d.file)).forEach(addDiagnostic);
process.stdout.write(JSON.stringify(out));
