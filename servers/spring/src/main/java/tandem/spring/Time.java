package tandem.spring;

/** How long a step takes, in nanoseconds: drawn anew for each request. */
public record Time(
    long mean, boolean exponential, double slowShare, long slow, Quantiles quantiles) {}
