import { DIGITS, has, type Parsed, type Reader, reader, valuesOf } from './options.ts';

const SHARED = `regexp= file= after-context= before-context= max-count= ignore-case invert-match word-regexp
  line-regexp line-number with-filename no-filename count files-with-matches files-without-match only-matching
  fixed-strings quiet text null no-messages byte-offset line-buffered`;

/** The first operand is the pattern, unless an option gave one. */
const searched = (parsed: Parsed) =>
  parsed.operands.slice(has(parsed, '-e', '--regexp', '-f', '--file', '--files') ? 0 : 1);

export const grep = reader(
  `EFGPiwxvnHhclLoqsrRIabz${DIGITS}e:f:A:B:C:m:`,
  `${SHARED} context color colour extended-regexp perl-regexp recursive include= exclude= exclude-dir= binary-files=`,
  (parsed) => {
    const paths = searched(parsed);
    const alsoFiles = valuesOf(parsed, '-f', '--file');
    // GNU grep takes the next word for the value of `--context`, and BSD grep does not.
    if (valuesOf(parsed, '--context').includes('')) return { unsafe: '--context' };
    if (!has(parsed, '-r', '-R', '--recursive')) return { paths, reach: 'file', alsoFiles };
    const [only, exceptFiles] = [valuesOf(parsed, '--include'), valuesOf(parsed, '--exclude')];
    // Given both, grep goes by their order.
    const filters = only.length > 0 && exceptFiles.length > 0 ? {} : { only, exceptFiles };
    const reach = {
      ...filters,
      exceptFolders: valuesOf(parsed, '--exclude-dir'),
      followsLinks: has(parsed, '-R'),
    };
    return { paths: paths.length > 0 ? paths : ['.'], reach, alsoFiles };
  },
);

/** File types of ripgrep that hold only source code. Others, such as `sh` and `json`, can take in secrets. */
const TYPE_GLOBS = new Map([
  ['ts', '*.{ts,tsx,cts,mts}'],
  ['js', '*.{js,jsx,cjs,mjs,vue}'],
  ['py', '*.{py,pyi}'],
  ['rust', '*.rs'],
  ['go', '*.go'],
]);

/** What ripgrep reads, given its `--glob` values. */
export function globFilters(globs: string[]) {
  const except = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const only = globs.filter((glob) => !glob.startsWith('!'));
  // A glob that is blank or a comment limits nothing. A later glob can bring back what an earlier one left out.
  if (only.some((glob) => /^(?:#|\s*$)/.test(glob))) return { only: ['*'] };
  return only.length > 0 ? { only } : { exceptFiles: except, exceptFolders: except };
}

export const rg = reader(
  'FPiSswxvnNHIcloqaubULp0.e:f:A:B:C:m:g:t:T:r:M:d:j:',
  `${SHARED} context= glob= iglob= type= type-not= replace= max-columns= max-depth= max-filesize= sort= sortr=
   color= smart-case case-sensitive multiline multiline-dotall pcre2 hidden no-ignore no-ignore-vcs follow files
   heading no-heading no-line-number column vimgrep json stats trim count-matches max-columns-preview pretty`,
  (parsed, { piped }) => {
    const given = searched(parsed);
    const followsLinks = has(parsed, '-L', '--follow');
    const lists = has(parsed, '--files');
    const alsoFiles = valuesOf(parsed, '-f', '--file');
    const searchesPipe = piped && !lists && alsoFiles.length === 0;
    const paths = given.length > 0 || searchesPipe ? given : ['.'];
    if (lists && !followsLinks) return { paths, reach: 'names', alsoFiles };
    const types = valuesOf(parsed, '-t', '--type').map((type) => TYPE_GLOBS.get(type));
    const globs = valuesOf(parsed, '-g', '--glob', '--iglob');
    const unrestricted = valuesOf(parsed, '-u').length;
    const oddType = types.includes(undefined);
    const reach = {
      ...globFilters([...globs, ...(oddType ? [] : types.flatMap((glob) => glob ?? []))]),
      skipsHidden: !has(parsed, '--hidden', '-.') && unrestricted < 2 && !oddType,
      skipsIgnored: !has(parsed, '--no-ignore', '--no-ignore-vcs') && unrestricted === 0,
      followsLinks,
    };
    return { paths, reach, alsoFiles };
  },
);

const FIND_WORDS =
  /^(?:[()!,]|-(?:not|a|and|o|or|print0?|prune|empty|depth|quit|ls|executable|readable|xdev))$/;
const FIND_TESTS =
  /^-(?:i?name|i?path|i?regex|type|m(?:ax|in)depth|size|[acm](?:time|min)|perm|user|printf|newermt)$/;

export const find: Reader = (args) => {
  const first = args.findIndex((arg) => /^-|^[(!]$/.test(arg));
  const paths = first < 0 ? args : args.slice(0, first);
  const compared: string[] = [];
  for (let n = paths.length; n < args.length; n++) {
    const word = args[n] ?? '';
    if (word === '-newer') compared.push(args[++n] ?? '');
    else if (FIND_TESTS.test(word)) n++;
    else if (!FIND_WORDS.test(word)) return { unsafe: word };
  }
  return { paths: [...paths, ...compared], reach: 'names' };
};
