/** Commands of the kind that coding agents read a repository with. Written by a model, not recorded from runs. */
export const READ_COMMANDS = String.raw`
pwd
ls
ls -la
ls -R src | head -50
ls src/*.ts
ls -la src docs 2>/dev/null
ls -d */
tree -L 2 -I node_modules
cat README.md
cat package.json | head -40
cat -n src/a.ts
cat src/a.ts src/lib/b.ts
cat docs/*.md
cat package.json | jq '.scripts'
jq -r '.dependencies | keys[]' package.json
head -n 100 src/a.ts
head -20 README.md && tail -20 README.md
tail -n +40 src/a.ts | head -60
sed -n '1,120p' src/a.ts
sed -n '10,20p;40,50p' src/a.ts
sed -n '/^export function/,/^}/p' src/a.ts
nl -ba src/a.ts | sed -n '30,90p'
awk 'NR>=10 && NR<=40' src/a.ts
awk -F, '{print $1}' README.md | sort | uniq -c | sort -rn
wc -l src/*.ts src/lib/*.ts
find . -type f -name '*.ts' -not -path './node_modules/*'
find . -maxdepth 2 -type d | sort
find src \( -name '*.ts' -o -name '*.tsx' \) | wc -l
find . -path ./node_modules -prune -o -name package.json -print
find src -name '*.ts' | xargs wc -l
find src -name '*.ts' -exec grep -l TODO {} +
grep -n "export" src/a.ts
grep -rn "createServer" src
grep -rn "TODO\|FIXME" --include="*.ts" .
grep -RIn "useState" src | head -20
grep -rl "fetch(" src docs
grep -E -A 5 -B 2 '^(class|function) ' src/a.ts
grep -c import src/a.ts || true
grep -rn "version" .
rg TODO
rg -n "function \w+\(" src
rg --files
rg --files -g '*.ts' | head -100
rg --files --hidden -g '!.git' | sort
rg -n -i "retry|backoff" --type ts
rg -l "import .* from" src | wc -l
rg -n -C 3 "handleError" -g '!*.test.ts'
rg -n --no-heading -S "session" src docs
git status
git status --short --branch
git log --oneline -10
git log --oneline --graph --decorate --all | head -30
git log -5 --pretty=format:'%h %an %s' -- src/a.ts
git log --since="2 weeks ago" --stat
git log -S createServer --oneline
git log origin/main..HEAD
git --no-pager diff
git diff --stat HEAD~1
git diff --cached --name-only
git diff main...HEAD -- src
git show HEAD --stat
git show HEAD~2:src/a.ts | sed -n 1,40p
git blame -L 10,30 src/a.ts
git branch -a
git branch --show-current
git rev-parse --abbrev-ref HEAD
git remote -v
git ls-files | grep -v test | head
git grep -n "TODO" -- '*.ts'
git stash list
git tag --sort=-creatordate | head -5
git shortlog -sn HEAD
git status && git diff && git log -3
cd src && ls -la && cat a.ts
diff -u src/a.ts src/lib/b.ts
du -sh src docs
stat README.md
file src/*
which node && node --version
test -f package.json && echo yes || echo no
echo "--- a ---"; cat src/a.ts; echo "--- b ---"; cat src/lib/b.ts
for f in src/*.ts; do head -5 "$f"; done
`
  .trim()
  .split('\n');
