//! Names in the text of another system's formula.

use nom::bytes::complete::take_while1;
use nom::character::complete::multispace0;
use nom::combinator::verify;
use nom::sequence::preceded;
use nom::{IResult, Parser};

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The names and numbers, in order.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each| !is_in_word(each)).filter(|word| !word.is_empty())
}

/// The text with each word for which `replacement` has one replaced.
pub fn replace_words(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let replaced = |piece: &str| {
        let word = piece.trim_end_matches(|each| !is_in_word(each));
        replacement(word).map_or(piece.to_owned(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(|each| !is_in_word(each)).map(replaced).collect()
}

/// A name, after any blanks.
pub fn name(text: &str) -> IResult<&str, &str> {
    let is_name = |word: &str| !word.starts_with(|first: char| first.is_ascii_digit());
    preceded(multispace0, verify(take_while1(is_in_word), is_name)).parse(text)
}
