//! x86-64's branches, in software.

use iced_x86::{Code, ConditionCode, FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::Context;

/// All but what no compiler emits: far and 16-bit branches, those through thread-local storage,
/// and transactions, which would abort at the first stop.
pub fn can_follow(instruction: &Instruction) -> bool {
    let is_thread_local = matches!(instruction.segment_prefix(), Register::FS | Register::GS);
    match instruction.flow_control() {
        FlowControl::Next | FlowControl::Interrupt | FlowControl::Exception => true,
        FlowControl::XbeginXabortXend => instruction.mnemonic() != Mnemonic::Xbegin,
        FlowControl::IndirectBranch | FlowControl::IndirectCall => {
            matches!(instruction.code(), Code::Jmp_rm64 | Code::Call_rm64) && !is_thread_local
        }
        FlowControl::Return => matches!(instruction.code(), Code::Retnq | Code::Retnq_imm16),
        _ if instruction.is_loop() || instruction.is_loopcc() => {
            instruction.code() == Code::Loop_rel8_64_RCX
        }
        _ => instruction.op0_kind() == OpKind::NearBranch64 || instruction.code() == Code::Syscall,
    }
}

/// Gives the address of the next instruction. A call pushes its real return address.
///
/// # Safety
/// The call is about to execute this branch.
pub unsafe fn take(branch: &Instruction, context: &mut Context) -> u64 {
    // SAFETY: each access is one that the branch itself would make.
    unsafe {
        if branch.mnemonic() == Mnemonic::Ret {
            let target = context.pop();
            *context.full(Register::RSP) += branch.stack_pointer_increment() as u64 - 8;
            return target;
        }
        let target = match branch.op0_kind() {
            OpKind::Register => context.value(branch.op0_register()),
            OpKind::Memory => {
                let slot =
                    branch.virtual_address(0, 0, |register, _, _| Some(context.value(register)));
                (slot.expect("every register has a value") as *const u64).read_unaligned()
            }
            _ => branch.near_branch_target(),
        };
        if branch.mnemonic() == Mnemonic::Call {
            context.push(branch.next_ip());
        }
        match is_taken(branch, context) {
            true => target,
            false => branch.next_ip(),
        }
    }
}

fn is_taken(branch: &Instruction, context: &mut Context) -> bool {
    match branch.mnemonic() {
        Mnemonic::Jrcxz => context.value(Register::RCX) == 0,
        Mnemonic::Jecxz => context.value(Register::ECX) == 0,
        Mnemonic::Loop => {
            let count = context.full(Register::RCX);
            *count = count.wrapping_sub(1);
            *count != 0
        }
        _ => holds(branch.condition_code(), context.flags()),
    }
}

fn holds(condition: ConditionCode, flags: u64) -> bool {
    let [carry, parity, zero, sign, overflow] = [0, 2, 6, 7, 11].map(|bit| flags >> bit & 1 == 1);
    match condition {
        ConditionCode::None => true,
        ConditionCode::o => overflow,
        ConditionCode::no => !overflow,
        ConditionCode::b => carry,
        ConditionCode::ae => !carry,
        ConditionCode::e => zero,
        ConditionCode::ne => !zero,
        ConditionCode::be => carry || zero,
        ConditionCode::a => !carry && !zero,
        ConditionCode::s => sign,
        ConditionCode::ns => !sign,
        ConditionCode::p => parity,
        ConditionCode::np => !parity,
        ConditionCode::l => sign != overflow,
        ConditionCode::ge => sign == overflow,
        ConditionCode::le => zero || sign != overflow,
        ConditionCode::g => !zero && sign == overflow,
    }
}
