MODELS = ["spring-mvc", "spring-virtual", "spring-webflux"]
# Without the optimising compiler, a JVM starts on half the CPU time.
QUICK = "--jvm-options=-XX:TieredStopAtLevel=1"
