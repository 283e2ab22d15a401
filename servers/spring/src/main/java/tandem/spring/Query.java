package tandem.spring;

import java.util.List;
import java.util.stream.IntStream;

/** A statement whose parameters are text. {@code order} has the parameter of each {@code ?}. */
public record Query(
    String jdbc, List<Integer> order, String r2dbc, boolean sleeps, List<List<Part>> params) {

  /** A literal and then, unless it is null, a number. */
  public record Part(String literal, Variable variable) {}

  /** Both bounds are unsigned. */
  public record Variable(boolean random, long least, long most) {
    String text(Draws draws) {
      long draw = random ? draws.bits() : draws.request();
      long span = most - least + 1;
      return Long.toUnsignedString(least + (span == 0 ? draw : Long.remainderUnsigned(draw, span)));
    }
  }

  public List<String> values(Time time, Draws draws) {
    if (sleeps) return List.of(Double.toString(draws.draw(time) / 1e9));
    return IntStream.range(0, params.size())
        .mapToObj(index -> text(params.get(index), draws.fork(index)))
        .toList();
  }

  private static String text(List<Part> parts, Draws draws) {
    var text = new StringBuilder();
    for (int index = 0; index < parts.size(); index++) {
      Part part = parts.get(index);
      text.append(part.literal());
      if (part.variable() != null) text.append(part.variable().text(draws.fork(index)));
    }
    return text.toString();
  }
}
