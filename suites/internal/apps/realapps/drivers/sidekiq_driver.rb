# Exercises Sidekiq on the server at 127.0.0.1:$PORT, and exits 0 if all of it works.
# The worker loads this file too, for its jobs. They leave their marks as files in the
# current directory, so that the server sees Sidekiq's traffic alone.
require "sidekiq"
require "sidekiq/api"

Redis.silence_deprecations = true
SERVER = { url: "redis://127.0.0.1:#{ENV.fetch("PORT")}/0" }.freeze
Sidekiq.configure_client { |config| config.redis = SERVER }
Sidekiq.configure_server do |config|
  config.redis = SERVER
  config.options[:poll_interval_average] = 0.2
  config.error_handlers << ->(error, _) { File.write("error", error.full_message) if error.is_a?(Redis::BaseError) }
end

def mark(name) = File.write(name, "x", mode: "a")
def marks(name) = File.exist?(name) ? File.size(name) : 0

class Mark
  include Sidekiq::Worker
  def perform(name) = mark(name)
end

class Failing
  include Sidekiq::Worker
  sidekiq_options retry: 1
  sidekiq_retry_in { 1 }
  def perform = mark("failing") && raise("as planned")
end

class Endless
  include Sidekiq::Worker
  def perform = mark("endless") && sleep
end

def check(what, holds) = holds || abort("failed: #{what}")

def await(what)
  deadline = Time.now + 40
  until yield
    check("the worker got an error: #{File.read("error")}", false) if File.exist?("error")
    check(what, Time.now < deadline && !Process.wait(@worker, Process::WNOHANG))
    sleep 0.1
  end
end

def enqueue
  Mark.perform_async("plain")
  Mark.set(queue: "low").perform_async("low")
  Sidekiq::Client.push_bulk("class" => Mark, "args" => [["bulk"]] * 20)
  Mark.perform_in(1, "scheduled")
  Failing.perform_async
  unwanted = Mark.perform_async("unwanted")
  postponed = Mark.perform_in(3600, "postponed")
  Mark.set(queue: "cleared").perform_async("unwanted")

  check("a job is deleted", Sidekiq::Queue.new.find_job(unwanted).delete)
  Sidekiq::Queue.new("cleared").clear
  Sidekiq::ScheduledSet.new.find_job(postponed).add_to_queue
  check("queues are listed", Sidekiq::Queue.all.map(&:name) == %w[default low])
  check("jobs are counted", Sidekiq::Stats.new.enqueued == 24 && Sidekiq::ScheduledSet.new.size == 1)
  check("a queue has a latency", Sidekiq::Queue.new.latency.positive?)
end

def work
  expected = { "plain" => 1, "low" => 1, "bulk" => 20, "scheduled" => 1, "postponed" => 1, "unwanted" => 0 }
  await("each job runs once") { expected.all? { |name, times| marks(name) == times } }
  await("a failed job is retried and then dies") { Sidekiq::DeadSet.new.map(&:klass) == ["Failing"] }
  check("it has run twice", marks("failing") == 2)
  Endless.perform_async
  await("the heartbeat shows a busy worker") { Sidekiq::Workers.new.map { |_, _, work| work["queue"] } == ["default"] }
  check("the process is listed", Sidekiq::ProcessSet.new.map { |process| process["concurrency"] } == [3])
end

def shut_down
  Process.kill("TERM", @worker)
  check("the worker ends", Process.wait2(@worker).last.success?)
  @worker = nil
  check("the unfinished job is put back", Sidekiq::Queue.new.map(&:klass) == ["Endless"])
  check("the process is gone", Sidekiq::ProcessSet.new.size.zero?)
  check("the totals are kept", Sidekiq::Stats.new.processed >= 26 && Sidekiq::Stats::History.new(2).failed.values.sum >= 2)
  Sidekiq::DeadSet.new.clear
end

unless Sidekiq.server?
  puts "version #{Sidekiq::VERSION}"
  begin
    enqueue
    # The time to shut down outlasts a BRPOP, which could otherwise take the job that is put back.
    @worker = spawn(RbConfig.ruby, Gem.bin_path("sidekiq", "sidekiq"), *%W[-r #{__FILE__} -c 3 -t 4 -q default -q low])
    work
    shut_down
  ensure
    Process.kill("KILL", @worker) if @worker
  end
end
