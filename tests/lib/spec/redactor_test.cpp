#include "tandem/spec/redactor.hpp"

#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>

namespace tandem::spec {
namespace {

/// What must be masked stands between « and ».
void expect_shown(Form form, std::initializer_list<std::string> texts) {
  for (std::string expected : texts) {
    const std::string text =
        boost::replace_all_copy(boost::replace_all_copy(expected, "«", ""), "»", "");
    for (std::size_t at = expected.find("«"); at != expected.npos; at = expected.find("«")) {
      expected.replace(at, expected.find("»") + sizeof "»" - 1 - at, Redactor::mask);
    }
    Redactor redactor;
    redactor.learn(form, text);
    EXPECT_EQ(redactor.shown(form, text), expected);
  }
}

TEST(Redactor, ShowsOnlyHarmlessHeaders) {
  expect_shown(Form::header,
               {"X-Api-Key: «123»", "X-Tenant: «swordfish»", "Cookie: «a=b; c=${C}»", "«no colon»",
                "User-Agent: «bot k3Jx9QzP1»", "Content-Type: «text/plain; token=abcdef»",
                "Authorization: Bearer ${TOKEN}", "Cookie: a=${A}; b=${B}", "X-Retries: 3",
                "Content-Type: application/json; charset=utf-8", "X-Request-Id: {seq}",
                "Accept: text/html;q=0.9, */*", "Host: shop.example.com"});
}

TEST(Redactor, ShowsOnlyHarmlessPartsOfURLs) {
  expect_shown(Form::url,
               {"http://«sk_live_abc»@h/a", "https://«alice»:«1234»@h:8443/a", "me:«a/b#c»@h/db",
                "http://h/a?q=«swordfish»&page=2&pin=«42»&«k3Jx9QzP1»", "h/a;jsessionid=«abcdef»",
                "http://h/hooks/«k3Jx9QzP1»/send", "http://h/?next=http://me:«pw»@g/",
                "http://[::1]:80/api/v2/getUser/1234567/a@b?sort=name&id={random:1..9}",
                "http://127.0.0.1:{port}/bytes/100000000?count=1000000&debug=true"});
}

TEST(Redactor, ShowsOnlyHarmlessPartsOfBodies) {
  expect_shown(
      Form::body,
      {R"({"user": "«alice»", "pin": «1234», "items": [{"id": {seq}, "n": 2}], "ok": true})",
       R"({"note": "«a \"b\" c»", "«k3Jx9QzP1»": 1})", "user=«alice»&password=«x»&n=1",
       "«<a>swordfish</a>»", "«c2VjcmV0cw==»", "«some plain text»", "hello", "{}"});
  expect_shown(Form::route, {R"(3 POST /a?key=«b» {"c": "«swordfish»"})", "PUT /a @body.bin"});
  expect_shown(Form::sql, {"SELECT 1 FROM t WHERE a = '«swordfish»' AND b = 'x'"});
}

TEST(Redactor, ShowsOnlyHarmlessWordsOfCommands) {
  expect_shown(
      Form::command,
      {"TOKEN=«1» DB=«swordfish» ./a --password «-abc» --db-password='«a b»' «hunter2» -p«hunter3»",
       "a --url jdbc:postgresql://h:5432/x\\?password=«abc» -Ddb.pass=«y» -u «admin:admin»",
       "a 'jdbc:sqlserver://h;password=«abc»' «jdbc:oracle:thin:scott/tiger@h»",
       "sh -c 'cd build && exec shop --token «abc» {port}'",
       "docker run -e KEY=«abc» -p {port}:80 app", "JAVA_OPTS='-Xmx1g -Dsecret=«abc»' ./run.sh",
       "TOKEN=$(cat /run/secrets/token) ./a",
       "java -Xms1g -XX:+UseG1GC -XX:MaxGCPauseMillis=50 -jar target/mvc.jar --server.port={port}",
       "NODE_ENV=production node server.js --workers 4 --bind 0.0.0.0:{port} >out.log 2>&1",
       "taskset -c 0 timeout 60s ./a", "echo starting shop; echo «swordfish» | ./a",
       "python3 -m http.server $PORT --key {key} --password-file ./pw --token ${TOKEN}"});
}

TEST(Redactor, KnowsSomeSecretsByTheirFormAlone) {
  const std::pair<std::string, std::string> cases[] = {
      {"Authorization: Bearer abc\r\nHost: a", "Authorization: [redacted]\r\nHost: a"},
      {"set-cookie:a=\"b\"; c=d", "set-cookie:[redacted]"},
      {"curl -H 'Cookie: a=b' -v", "curl -H 'Cookie: [redacted]' -v"},
      {R"({"authorization": "a\"b", "c": 1})", R"({"authorization": "[redacted]", "c": 1})"},
      {"at http://u:p@ss@h:80/a@b now", "at http://u:[redacted]@h:80/a@b now"},
      {"postgres://u:a/b#c@h/db", "postgres://u:[redacted]@h/db"},
  };
  for (const auto& [text, masked] : cases) {
    EXPECT_EQ(Redactor()(text), masked);
    EXPECT_EQ(Redactor()(masked), masked);
  }
  for (const char* plain : {"http://h:80/a@b", "http://[::1]:80/a@b", "http://u@h", "cookies: 2",
                            "Authorization: Bearer ${TOKEN}", "Cookie:", "://"}) {
    EXPECT_EQ(Redactor()(plain), plain);
  }
}

TEST(Redactor, MasksWhatItLearntWhereverItAppears) {
  Redactor redactor;
  for (const char* secret : {"", "42", "abcdef", "abcdefzz", "defghi", "dact"})
    redactor.add(secret);
  redactor.learn(Form::header, "Cookie: lang=en; id=0123456789");
  EXPECT_EQ(redactor("42 1420 xabcdefghix en 0123456789 abcdefz [redacted]"),
            "[redacted] 1420 x[redacted]x en [redacted] [redacted]z [redacted]");
}

TEST(Redactor, SeesThroughEncodings) {
  Redactor redactor;
  redactor.add("a/b \"é\"&😀");
  redactor.learn(Form::target, "/?key=one%2Btwo%3Dthree");
  redactor.learn(Form::url, "http://me:p%40w@h");
  redactor.learn(Form::header, "Authorization: Basic dTpzd29yZGZpc2g=");
  for (const std::string spelling :
       {"a%2Fb%20%22%C3%A9%22%26%F0%9F%98%80", "a%2fb+%22%c3%a9%22%26%f0%9f%98%80",
        R"(a\/b \"\u00e9\"\u0026\ud83d\uDE00)", R"(a/b \x22\xC3\xA9\x22&\xF0\x9F\x98\x80)",
        R"(a/b \\\"é\\\"&😀)", R"(a/b \"\u00c3\u00a9\"&\u00f0\u009f\u0098\u0080)",
        "a/b &quot;&#233;&quot;&amp;&#x1F600;", "one+two=three", "one%252Btwo%253Dthree", "p@w",
        "bWU6cEB3", "swordfish", "Ym9iOnN3b3JkZmlzaA==", "YWw6c3dvcmRmaXNo"}) {
    EXPECT_EQ(redactor("got " + spelling + " here"), "got [redacted] here");
  }
}

TEST(Redactor, LeavesFiguresAndTandemsOwnWordsWhole) {
  Redactor redactor;
  redactor.learn(Form::target, "/?pin=50&key=1234567&q=waiting");
  const std::string figures = "50 requests left waiting for 50.3 ms, 0.50 s, of 1234567";
  EXPECT_EQ(redactor.prose(figures), figures);
  EXPECT_EQ(redactor.prose("/?pin=50&key=1234567&q=waiting gave 500"),
            "/?pin=[redacted]&key=[redacted]&q=[redacted] gave 500");
  EXPECT_EQ(redactor("got 50 and waiting in 50.3 ms"), "got [redacted] and [redacted] in 50.3 ms");
}

}  // namespace
}  // namespace tandem::spec
