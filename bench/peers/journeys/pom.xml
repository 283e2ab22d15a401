<!-- mvn -f THIS_FILE dependency:copy-dependencies -DoutputDirectory=DIR fetches Gatling's jars. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tandem</groupId>
  <artifactId>peers</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.gatling.highcharts</groupId>
      <artifactId>gatling-charts-highcharts</artifactId>
      <version>3.13.5</version>
    </dependency>
  </dependencies>
</project>
