package tandem.spring;

import java.util.List;

/** The pieces of a {@code spec::Quantiles}, each of them linear in x = -ln(1 - share). */
public record Quantiles(List<Piece> pieces, long longest) {

  public record Piece(double x, double ns, double slope) {}

  long at(double share) {
    double x = -Math.log1p(-share);
    Piece last = pieces.get(0);
    for (Piece piece : pieces) {
      if (piece.x() <= x) last = piece;
    }
    return Math.round(Math.min(last.ns() + last.slope() * (x - last.x()), longest));
  }
}
