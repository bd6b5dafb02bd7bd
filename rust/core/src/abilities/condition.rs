//! Conditions such as `ground and not dash_cooldown`: parsed once, then tested with integer work.

use std::fmt;

use super::labels::{Label, Mask, is_name_character};

pub const MAX_LENGTH: usize = 4096;
pub const MAX_DEPTH: usize = 32;

/// Why a text is not a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Both count from 1, in characters.
    pub line: usize,
    pub column: usize,
    pub problem: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 1 {
            write!(f, "line {}, ", self.line)?;
        }
        write!(f, "column {}: {}", self.column, self.problem)
    }
}

/// The index of a test, or one of the two answers.
type Target = u16;
const YES: Target = Target::MAX;
const NO: Target = Target::MAX - 1;

#[derive(Clone, Copy, Debug)]
struct Test {
    label: Label,
    if_on: Target,
    if_off: Target,
}

/// Tests of one label each. Every test leads to an earlier one or to an answer.
#[derive(Clone, Debug)]
pub struct Condition {
    tests: Vec<Test>,
    first: Target,
}

impl Condition {
    /// Blank text is no condition. `label` returns a name's bit, or `None` if none is left.
    pub fn parse(
        text: &str,
        label: &mut dyn FnMut(&str) -> Option<Label>,
    ) -> Result<Option<Self>, SyntaxError> {
        let mut parser = Parser { text, at: 0, label };
        if let Some((at, _)) = text.char_indices().nth(MAX_LENGTH) {
            parser.at = at;
            return Err(parser.error(format!("it is over {MAX_LENGTH} characters; shorten it")));
        }
        if parser.peek().0 == Token::End {
            return Ok(None);
        }
        let tree = parser.any(0)?;
        match parser.peek().0 {
            Token::End => {}
            Token::Close => return Err(parser.error("this \")\" has no \"(\"".into())),
            _ => return Err(parser.expected("\"and\" or \"or\"")),
        }
        let mut tests = Vec::new();
        let first = tree.emit(YES, NO, &mut tests);
        Ok(Some(Self { tests, first }))
    }

    pub fn holds(&self, labels: &Mask) -> bool {
        self.trace(labels, |_| {})
    }

    /// As `holds`, and shows `visit` each label that the answer depended on.
    pub fn trace(&self, labels: &Mask, mut visit: impl FnMut(Label)) -> bool {
        let mut next = self.first;
        while let Some(test) = self.tests.get(usize::from(next)) {
            visit(test.label);
            next = if labels.has(test.label) { test.if_on } else { test.if_off };
        }
        next == YES
    }

    pub fn named(&self) -> Mask {
        self.tests.iter().map(|test| test.label).collect()
    }
}

enum Tree {
    Constant(bool),
    Label(Label),
    Not(Box<Tree>),
    All(Vec<Tree>),
    Any(Vec<Tree>),
}

impl Tree {
    /// Adds tests that end at `yes` or `no`, and returns the one to begin with.
    fn emit(&self, yes: Target, no: Target, tests: &mut Vec<Test>) -> Target {
        match self {
            Self::Constant(true) => yes,
            Self::Constant(false) => no,
            Self::Label(label) => {
                tests.push(Test { label: *label, if_on: yes, if_off: no });
                (tests.len() - 1) as Target
            }
            Self::Not(inner) => inner.emit(no, yes, tests),
            Self::All(parts) => parts.iter().rfold(yes, |rest, part| part.emit(rest, no, tests)),
            Self::Any(parts) => parts.iter().rfold(no, |rest, part| part.emit(yes, rest, tests)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    And,
    Or,
    Not,
    Open,
    Close,
    Constant(bool),
    Name,
    Stray,
    End,
}

const SPELLINGS: [(&str, Token); 10] = [
    ("and", Token::And),
    ("&&", Token::And),
    ("or", Token::Or),
    ("||", Token::Or),
    ("not", Token::Not),
    ("!", Token::Not),
    ("(", Token::Open),
    (")", Token::Close),
    ("true", Token::Constant(true)),
    ("false", Token::Constant(false)),
];

struct Parser<'a> {
    text: &'a str,
    at: usize,
    label: &'a mut dyn FnMut(&str) -> Option<Label>,
}

impl<'a> Parser<'a> {
    /// Skips space, and a GDScript line continuation, to the next token.
    fn peek(&mut self) -> (Token, &'a str) {
        let blank = |c: char| c.is_whitespace() || c == '\\' || c == '\u{feff}';
        let rest = self.text[self.at..].trim_start_matches(blank);
        self.at = self.text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return (Token::End, rest) };
        let length = if is_name_character(first) {
            rest.find(|c| !is_name_character(c)).unwrap_or(rest.len())
        } else if rest.starts_with("&&") || rest.starts_with("||") {
            2
        } else {
            first.len_utf8()
        };
        let word = &rest[..length];
        let other = if first.is_alphabetic() || first == '_' { Token::Name } else { Token::Stray };
        let known = SPELLINGS.iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling));
        (known.map_or(other, |(_, token)| *token), word)
    }

    fn take(&mut self, wanted: Token) -> bool {
        let (token, word) = self.peek();
        if token == wanted {
            self.at += word.len();
        }
        token == wanted
    }

    fn any(&mut self, depth: usize) -> Result<Tree, SyntaxError> {
        let mut parts = vec![self.all(depth)?];
        while self.take(Token::Or) {
            parts.push(self.all(depth)?);
        }
        Ok(Tree::Any(parts))
    }

    fn all(&mut self, depth: usize) -> Result<Tree, SyntaxError> {
        let mut parts = vec![self.term(depth)?];
        while self.take(Token::And) {
            parts.push(self.term(depth)?);
        }
        Ok(Tree::All(parts))
    }

    fn term(&mut self, depth: usize) -> Result<Tree, SyntaxError> {
        let mut negated = false;
        while self.take(Token::Not) {
            negated = !negated;
        }
        let (token, word) = self.peek();
        let tree = match token {
            Token::Constant(value) => Tree::Constant(value),
            Token::Name => match (self.label)(word) {
                Some(label) => Tree::Label(label),
                None => return Err(self.error("the body has too many labels; use fewer".into())),
            },
            Token::Open if depth == MAX_DEPTH => {
                return Err(self.error(format!("brackets are over {MAX_DEPTH} deep; use fewer")));
            }
            Token::Open => {
                self.at += 1;
                let inner = self.any(depth + 1)?;
                if self.peek().0 != Token::Close {
                    return Err(self.expected("\"and\", \"or\" or \")\""));
                }
                inner
            }
            _ => return Err(self.expected("a label, \"not\" or \"(\"")),
        };
        self.at += self.peek().1.len();
        Ok(if negated { Tree::Not(Box::new(tree)) } else { tree })
    }

    fn expected(&mut self, wanted: &str) -> SyntaxError {
        let problem = match self.peek() {
            (Token::End, _) => format!("expected {wanted}, but the condition ends"),
            (_, word) => format!("expected {wanted}, but found \"{word}\""),
        };
        self.error(problem)
    }

    fn error(&self, problem: String) -> SyntaxError {
        let before = &self.text[..self.at];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        SyntaxError { line: before.matches('\n').count() + 1, column, problem }
    }
}
