#include "oracles/machine/ptx/Lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace lanecheck::ptx {

static bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

void Lexer::skipBlanks() {
  while (cursor != end) {
    if (llvm::isSpace(*cursor)) {
      current.line += *cursor++ == '\n';
      continue;
    }
    if (*cursor != '/')
      return;
    llvm::StringRef rest(cursor, end - cursor);
    if (ahead(1) == '/') {
      cursor += std::min(rest.find('\n'), rest.size());
    } else if (ahead(1) == '*') {
      size_t close = rest.find("*/", 2);
      if (close == llvm::StringRef::npos)
        throw SyntaxError(rest, "this comment has no end");
      current.line += rest.take_front(close).count('\n');
      cursor += close + 2;
    } else {
      return;
    }
  }
}

void Lexer::scanWord() {
  for (++cursor;;) {
    if (isNameCharacter(ahead(0)) || ahead(0) == '.')
      ++cursor;
    else if (ahead(0) == ':' && ahead(1) == ':')
      cursor += 2;
    else
      return;
  }
}

void Lexer::scanNumber() {
  bool isDecimal = !llvm::isAlpha(ahead(1)) || llvm::toLower(ahead(1)) == 'e';
  while (llvm::isAlnum(ahead(0)) || ahead(0) == '.') {
    bool hasSign = ahead(1) == '+' || ahead(1) == '-';
    cursor += isDecimal && llvm::toLower(*cursor) == 'e' && hasSign ? 2 : 1;
  }
}

void Lexer::scanString() {
  const char *start = cursor++;
  while (ahead(0) != '"') {
    if (cursor == end || *cursor == '\n')
      throw SyntaxError({start, 1}, "this string has no end");
    cursor += *cursor == '\\' && (ahead(1) == '"' || ahead(1) == '\\') ? 2 : 1;
  }
  ++cursor;
}

void Lexer::advance() {
  using enum Token::Kind;
  skipBlanks();
  const char *start = cursor;
  if (cursor == end) {
    current.kind = End;
  } else if (llvm::isDigit(*cursor)) {
    current.kind = Number;
    scanNumber();
  } else if (isNameCharacter(*cursor) || *cursor == '%') {
    current.kind = Word;
    scanWord();
  } else if (*cursor == '.' && isNameCharacter(ahead(1))) {
    current.kind = Directive;
    for (++cursor; isNameCharacter(ahead(0));)
      ++cursor;
  } else if (*cursor == '"') {
    current.kind = String;
    scanString();
  } else if (llvm::isPunct(*cursor)) {
    current.kind = Punctuation;
    ++cursor;
  } else {
    throw SyntaxError({start, 1}, "unexpected byte 0x" + llvm::toHex(llvm::StringRef(start, 1)));
  }
  current.text = {start, static_cast<size_t>(cursor - start)};
}

void Lexer::expect(char punctuation) {
  if (!accept(punctuation))
    expected("'" + llvm::Twine(punctuation) + "'");
}

llvm::StringRef Lexer::expect(Token::Kind kind, const char *what) {
  if (!at(kind))
    expected(what);
  return take().text;
}

void Lexer::skipLine() {
  for (unsigned line = current.line; current.line == line && !at(Token::Kind::End);)
    advance();
}

void Lexer::skipPast(char punctuation) {
  while (!at(punctuation) && !at(Token::Kind::End))
    advance();
  expect(punctuation);
}

void Lexer::expected(const llvm::Twine &what) const {
  if (at(Token::Kind::End))
    throw SyntaxError(current.text, "expected " + what + " before the end of the text");
  throw SyntaxError(current.text,
                    "expected " + what + ", found '" + current.text.take_front(40) + "'");
}

} // namespace lanecheck::ptx
