// Splits PTX text into tokens, one at a time. Errors throw `SyntaxError`.
#pragma once

#include "oracles/machine/SyntaxError.h"

namespace lanecheck::ptx {

struct Token {
  enum class Kind {
    End,
    Word,      ///< `%tid.x`, `ld.shared::cta.b32`, `$L__BB0_1`
    Directive, ///< `.reg`
    Number,
    String,
    Punctuation,
  };

  Kind kind = Kind::End;
  llvm::StringRef text;
  unsigned line = 1;
};

class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : cursor(text.begin()), end(text.end()) { advance(); }

  const Token &peek() const { return current; }
  bool at(Token::Kind kind) const { return current.kind == kind; }
  bool at(char punctuation) const {
    return at(Token::Kind::Punctuation) && current.text.front() == punctuation;
  }

  Token take() {
    Token taken = current;
    advance();
    return taken;
  }
  bool accept(char punctuation) {
    if (!at(punctuation))
      return false;
    advance();
    return true;
  }
  /// Takes a word or directive with this text.
  bool accept(llvm::StringRef text) {
    if (current.text != text)
      return false;
    advance();
    return true;
  }
  void expect(char punctuation);
  llvm::StringRef expect(Token::Kind kind, const char *what);

  /// Skips the tokens on the current token's line.
  void skipLine();
  /// Skips up to and including the next such punctuation.
  void skipPast(char punctuation);

  /// Reports that `what` should be where the current token is.
  [[noreturn]] void expected(const llvm::Twine &what) const;

private:
  void advance();
  void skipBlanks();
  void scanWord();
  void scanNumber();
  void scanString();
  char ahead(ptrdiff_t distance) const { return end - cursor > distance ? cursor[distance] : '\0'; }

  const char *cursor;
  const char *end;
  Token current;
};

} // namespace lanecheck::ptx
