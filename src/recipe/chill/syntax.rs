//! One grammar for CHiLL's two forms: `loop: 0` or `loop(0)`, `print dep` or `print_dep()`, and
//! conditions with or without quotes.

use itertools::Itertools;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{i64, multispace0};
use nom::combinator::{all_consuming, opt, verify};
use nom::multi::{many0, many0_count, separated_list0};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::ir::Span;
use crate::recipe::error::{Error, Problem};
use crate::recipe::words::{name, words};

const DEEPEST: usize = 12;
const CONTROL: &str = "if elif else for while def class try except finally with return lambda";
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 4] =
    [&["&&"], &["<=", ">=", "==", "<", ">", "="], &["+", "-"], &["*", "//", "/", "%"]];

/// A command or an assignment.
#[derive(Debug, Clone)]
pub struct Line {
    pub span: Span,
    /// The command's, or the variable's.
    pub name: String,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Command(Vec<Expression>),
    Assignment(Expression),
}

#[derive(Debug, Clone)]
pub enum Expression {
    Integer(i64),
    Text(String),
    Name(String),
    List(Vec<Expression>),
    Group(Box<Expression>),
    Negative(Box<Expression>),
    Call(String, Vec<Expression>),
    /// Operators that bind equally, from left to right.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
}

/// The lines that do something.
pub fn parse(script: &str) -> Result<Vec<Line>, Error> {
    let read = |(span, code): (Span, String)| match line(code.trim()) {
        Ok(read) => read.map(|(name, kind)| Ok(Line { span, name, kind })),
        Err(message) => Some(Err(Error { problem: Problem::Script(message), span: Some(span) })),
    };
    cut(script)?.into_iter().filter_map(read).collect()
}

/// The place of each statement, and its text without comments. One ends at a line's end or a
/// semicolon outside brackets.
fn cut(script: &str) -> Result<Vec<(Span, String)>, Error> {
    let (mut found, mut open): (_, Option<(Span, String)>) = (Vec::new(), None);
    let (mut at, mut depth) = (0, 0_usize);
    let refuse = |from: usize, message: &str| Error {
        problem: Problem::Script(message.to_owned()),
        span: Some(from..from + script[from..].lines().next().unwrap_or_default().len()),
    };
    while let Some(next) = script[at..].chars().next() {
        let (from, rest) = (at, &script[at..]);
        at += match next {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' if rest[1..].starts_with(['\r', '\n']) => rest.find('\n').unwrap_or(0) + 1,
            '\'' | '"' => {
                let (after, _) =
                    string(rest).map_err(|_| refuse(from, "this quote is not closed"))?;
                rest.len() - after.len()
            }
            _ => next.len_utf8(),
        };
        depth = depth.saturating_add_signed(
            isize::from("([{".contains(next)) - isize::from(")]}".contains(next)),
        );
        if depth > DEEPEST {
            return Err(refuse(from, &format!("brackets may nest at most {DEEPEST} deep")));
        } else if depth == 0 && "\n;".contains(next) {
            found.extend(open.take());
        } else if next.is_whitespace() || "#\\".contains(next) {
            open.iter_mut().for_each(|(_, code)| code.push(' '));
        } else {
            let (span, code) = open.get_or_insert((from..at, String::new()));
            span.end = at;
            code.push_str(&script[from..at]);
        }
    }
    match open {
        Some((span, _)) if depth > 0 => Err(refuse(span.start, "a bracket here is not closed")),
        last => Ok(found.into_iter().chain(last).collect()),
    }
}

fn line(code: &str) -> Result<Option<(String, Kind)>, String> {
    let code = code.strip_prefix("chill.").unwrap_or(code).replacen("-and-jam", "_and_jam", 1);
    let (rest, first) = name(&code).unwrap_or((&code, ""));
    let command = |name: &str, arguments| Ok(Some((name.to_owned(), Kind::Command(arguments))));

    let unquoted = code.split(['\'', '"']).next().unwrap_or_default();
    let mut keywords = words(unquoted);
    if let ("source" | "dest" | "procedure" | "format" | "loop", Some(value)) =
        (first, rest.trim().strip_prefix(':').map(str::trim))
    {
        let numbers = value.split('-').map(|part| part.trim().parse().map(Expression::Integer));
        let numbers = numbers.try_collect().ok().filter(|_| ["procedure", "loop"].contains(&first));
        return command(first, numbers.unwrap_or_else(|| vec![Expression::Text(value.into())]));
    }
    match code.split_whitespace().collect_vec()[..] {
        _ if all_consuming(string).parse(&code).is_ok() => Ok(None),
        ["from", "chill", "import", ..] | ["import", "chill"] => Ok(None),
        _ if let Some(word) = keywords.find(|word| CONTROL.split(' ').contains(word)) => {
            Err(format!(
                "`{word}` is Python's control flow, and only flat scripts are read; write the commands out, or use a Rhai recipe"
            ))
        }
        ["from" | "import", module, ..] => {
            Err(format!("a script cannot import `{module}`: it is read, and not run as Python"))
        }
        ["print"] => command("print_code", Vec::new()),
        ["print", what @ ("code" | "dep" | "space" | "structure")] => {
            command(&format!("print_{what}"), Vec::new())
        }
        ["exit" | "quit"] => command("exit", Vec::new()),
        _ => {
            let call = alt((
                items("(", ")"),
                verify(expression.map(|it| vec![it]), |_: &Vec<_>| first == "print"),
            ));
            let assignment = preceded(sign("="), expression).map(Kind::Assignment);
            match all_consuming(alt((assignment, call.map(Kind::Command)))).parse(rest) {
                Ok((_, kind)) if !first.is_empty() => Ok(Some((first.to_owned(), kind))),
                _ => Err("this is neither a command, such as tile(0, 2, 32), nor an assignment, such as TJ = 32".into()),
            }
        }
    }
}

type Parsed<'a, T> = IResult<&'a str, T>;

fn sign<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, &'static str> {
    move |input| preceded(multispace0, tag(text)).map(|_| text).parse(input)
}

fn string(text: &str) -> Parsed<'_, &str> {
    let quoted = |quote: &'static str| {
        let fits = move |inside: &str| quote.len() == 3 || !inside.contains('\n');
        delimited(tag(quote), verify(take_until(quote), fits), tag(quote))
    };
    alt(["'''", r#"""""#, "'", "\""].map(quoted)).parse(text)
}

fn items<'a>(
    open: &'static str,
    close: &'static str,
) -> impl Fn(&'a str) -> Parsed<'a, Vec<Expression>> {
    move |text| {
        let end = (opt(sign(",")), sign(close));
        delimited(sign(open), separated_list0(sign(","), expression), end).parse(text)
    }
}

fn expression(text: &str) -> Parsed<'_, Expression> {
    chain(&OPERATORS, text)
}

fn chain<'a>(operators: &[&[&'static str]], text: &'a str) -> Parsed<'a, Expression> {
    let [loosest, tighter @ ..] = operators else { return atom(text) };
    let mut signs = loosest.iter().map(|each| sign(each)).collect_vec();
    let operand = |text| chain(tighter, text);
    let (rest, (first, links)) = (operand, many0((alt(&mut signs[..]), operand))).parse(text)?;
    Ok((rest, if links.is_empty() { first } else { Expression::Chain(first.into(), links) }))
}

fn atom(text: &str) -> Parsed<'_, Expression> {
    let named = (name, opt(items("(", ")"))).map(|(name, arguments)| match arguments {
        Some(arguments) => Expression::Call(name.to_owned(), arguments),
        None => Expression::Name(name.to_owned()),
    });
    let round = items("(", ")").map(|items| match <[_; 1]>::try_from(items) {
        Ok([only]) => Expression::Group(only.into()),
        Err(items) => Expression::List(items),
    });
    let value = alt((
        i64.map(Expression::Integer),
        string.map(|inside| Expression::Text(inside.to_owned())),
        named,
        round,
        alt((items("[", "]"), items("{", "}"))).map(Expression::List),
    ));
    let (rest, (signs, value)) =
        (many0_count(sign("-")), preceded(multispace0, value)).parse(text)?;
    Ok((rest, if signs % 2 == 1 { Expression::Negative(value.into()) } else { value }))
}
