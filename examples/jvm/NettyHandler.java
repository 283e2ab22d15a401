import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;

/** One connection. Pipelined requests wait their turn, and a full socket pauses the producer. */
final class NettyHandler extends ChannelInboundHandlerAdapter {
  private static final AsciiString SERVER = AsciiString.cached("Netty");
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US);
  private static volatile AsciiString date = now();

  private final ArrayDeque<Object> waiting = new ArrayDeque<>(0);
  private ChannelHandlerContext context;
  private Runnable whenWritable;
  private boolean replying;
  private boolean echoing;
  private boolean keepAlive = true;

  static void refreshDate() {
    date = now();
  }

  private static AsciiString now() {
    return new AsciiString(HTTP_DATE.format(ZonedDateTime.now(ZoneOffset.UTC)));
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object message) {
    if (replying) {
      waiting.add(message);
    } else {
      take(message);
    }
  }

  /** The replies to one read leave in one write. */
  @Override
  public void channelReadComplete(ChannelHandlerContext unused) {
    context.flush();
    throttle();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    throttle();
    if (whenWritable != null && context.channel().isWritable()) {
      context.executor().execute(whenWritable);
      whenWritable = null;
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    waiting.forEach(ReferenceCountUtil::release);
    waiting.clear();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
    context.close();
  }

  /** One message may wait, the end of the request in hand, before reading stops. */
  private void throttle() {
    context.channel().config().setAutoRead(waiting.size() <= 1 && context.channel().isWritable());
  }

  private void take(Object message) {
    if (message instanceof HttpRequest request && keepAlive) {
      begin(request);
    } else if (message instanceof HttpContent content && echoing) {
      write(new DefaultHttpContent(content.content()));
      if (content instanceof LastHttpContent) {
        echoing = false;
        finish(LastHttpContent.EMPTY_LAST_CONTENT);
      }
    } else {
      ReferenceCountUtil.release(message);
    }
  }

  private void begin(HttpRequest request) {
    boolean valid = request.decoderResult().isSuccess();
    keepAlive = valid && HttpUtil.isKeepAlive(request);
    Routes.Reply reply = valid ? route(request) : Routes.text(400, "Bad Request");
    if (reply instanceof Routes.Whole whole) {
      finish(response(whole));
    } else if (reply instanceof Routes.Delayed delayed) {
      replying = true;
      after(delayed.milliseconds(), () -> resume(response(delayed.reply())));
    } else if (reply instanceof Routes.Bytes bytes) {
      writeHead(headers(Routes.BINARY).set(HttpHeaderNames.CONTENT_LENGTH, bytes.length()));
      produce(request, () -> sendBytes(bytes.block(), bytes.length()));
    } else if (reply instanceof Routes.Events events) {
      writeHead(chunked(Routes.EVENTS));
      produce(request, () -> after(events.intervalMs(), () -> sendEvents(events, 0)));
    } else {
      writeHead(chunked(Routes.BINARY));
      echoing = true;
    }
  }

  private static Routes.Reply route(HttpRequest request) {
    QueryStringDecoder target = new QueryStringDecoder(request.uri());
    return Routes.answer(
        request.method().name(),
        target.rawPath(),
        name -> {
          List<String> values = target.parameters().get(name);
          return values == null ? null : values.get(0);
        });
  }

  private void produce(HttpRequest request, Runnable body) {
    if (request.method().equals(HttpMethod.HEAD)) {
      finish(LastHttpContent.EMPTY_LAST_CONTENT);
    } else {
      replying = true;
      after(0, body);
    }
  }

  private void sendBytes(byte[] block, long length) {
    long left = length;
    for (; left > 0 && context.channel().isWritable(); left -= block.length) {
      int size = (int) Math.min(left, block.length);
      write(new DefaultHttpContent(Unpooled.wrappedBuffer(block, 0, size)));
    }
    long rest = left;
    if (rest > 0) {
      flushThen(() -> sendBytes(block, rest));
    } else {
      resume(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  private void sendEvents(Routes.Events events, long before) {
    long count = before;
    do {
      Routes.itemsProduced.increment();
      write(new DefaultHttpContent(Unpooled.wrappedBuffer(events.event())));
      count++;
    } while (count != events.items() && events.intervalMs() == 0 && context.channel().isWritable());
    long sent = count;
    if (sent == events.items()) {
      resume(LastHttpContent.EMPTY_LAST_CONTENT);
    } else {
      flushThen(() -> after(events.intervalMs(), () -> sendEvents(events, sent)));
    }
  }

  /** Never runs {@code next} on a closed connection, which ends the producer. */
  private void flushThen(Runnable next) {
    context.flush();
    if (context.channel().isWritable()) {
      after(0, next);
    } else {
      whenWritable = next;
    }
  }

  private void after(long milliseconds, Runnable task) {
    context.executor().schedule(task, milliseconds, MILLISECONDS);
  }

  /** Ends a reply that took its time, and serves the requests that came meanwhile. */
  private void resume(Object last) {
    finish(last);
    replying = false;
    while (!replying && !waiting.isEmpty()) {
      take(waiting.poll());
    }
    channelReadComplete(context);
  }

  private void finish(Object last) {
    if (keepAlive) {
      write(last);
    } else {
      context.writeAndFlush(last).addListener(ChannelFutureListener.CLOSE);
    }
  }

  private Object response(Routes.Whole reply) {
    ByteBuf body = Unpooled.wrappedBuffer(reply.body());
    return new DefaultFullHttpResponse(
        HTTP_1_1,
        HttpResponseStatus.valueOf(reply.status()),
        body,
        headers(reply.type()).setInt(HttpHeaderNames.CONTENT_LENGTH, reply.body().length),
        EmptyHttpHeaders.INSTANCE);
  }

  private HttpHeaders chunked(String type) {
    return headers(type).set(HttpHeaderNames.TRANSFER_ENCODING, HttpHeaderValues.CHUNKED);
  }

  private HttpHeaders headers(String type) {
    HttpHeaders headers =
        new DefaultHttpHeaders(false)
            .add(HttpHeaderNames.SERVER, SERVER)
            .add(HttpHeaderNames.DATE, date)
            .add(HttpHeaderNames.CONTENT_TYPE, type);
    return keepAlive ? headers : headers.add(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
  }

  private void writeHead(HttpHeaders headers) {
    write(new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.OK, headers));
  }

  private void write(Object message) {
    context.write(message, context.voidPromise());
  }
}
