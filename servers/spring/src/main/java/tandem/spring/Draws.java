package tandem.spring;

/** One request's chances. It draws what {@code app::Random} draws in the C++ models. */
public record Draws(long bits, long request) {

  static Draws of(long seed, long request) {
    return new Draws(mix(mix(seed, 0), request), request);
  }

  public Draws fork(long index) {
    return new Draws(mix(bits, index), request);
  }

  /** In nanoseconds. */
  public long draw(Time time) {
    if (time.slowShare() > 0 && uniform(0) < time.slowShare()) return time.slow();
    if (time.quantiles() != null) return time.quantiles().at(uniform(1));
    if (!time.exponential()) return time.mean();
    return (long) Math.rint(time.mean() * -Math.log1p(-uniform(1)));
  }

  public boolean fails(double share) {
    return share > 0 && uniform(2) < share;
  }

  private double uniform(long purpose) {
    return (mix(~bits, purpose) >>> 11) * 0x1p-53;
  }

  /** The finaliser of SplitMix64. */
  private static long mix(long state, long salt) {
    long mixed = state + (salt + 1) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ (mixed >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }
}
